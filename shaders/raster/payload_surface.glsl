// What a splat is made of, for LAYER_SURFACE and LAYER_SHADED.

#include "shaders/lib/estimated_normal.glsl"

vec3 thinnest_axis(Shape shape)
{
    vec3 s = shape.scale;
    return SURFELS || s.z <= min(s.x, s.y) ? shape.rotation[2]
           : s.y <= s.x                    ? shape.rotation[1]
                                           : shape.rotation[0];
}

// In scene space. Modes that show no normal spare a capture the estimate.
vec3 splat_normal(Seen s, out float overhang)
{
    overhang = 0.0;
    if (args.view.normal_plane != 0)
        return unpack_direction(plane_word(s.planes, args.view.normal_plane, s.index));
    if (uint64_t(args.view.estimated_normals) != 0)
        return unpack_estimated_normal(args.view.estimated_normals.at[s.id], overhang);
    return thinnest_axis(s.shape);
}

// Splats just past an outline still show there. Reversed, they would light its dark side and
// blacken its lit one, so they are mirrored instead.
vec3 turned_to_eye(vec3 normal, vec3 ray, float overhang)
{
    return dot(normal, ray) < overhang ? reflect(normal, ray) : -normal;
}

// Returns false if the splat faces away and is not drawn.
bool splat_surface(Seen s, out Surface surface)
{
    vec2 material = ESTIMATED_MATERIAL;
    uint plane = args.view.material_plane;
    if (plane != 0) {
        surface.base_color = vec3(unpackHalf2x16(plane_word(s.planes, plane, s.index)),
                                  unpackHalf2x16(plane_word(s.planes, plane + 1, s.index)).x);
        material = unpackUnorm2x16(plane_word(s.planes, plane + 2, s.index));
    } else {
        vec3 color = min(splat_color(s.planes, s.index, 0, vec3(0.0)), 1.0);
        surface.base_color = args.view.linear_color != 0 ? color : srgb_decode(color);
    }
    surface.roughness = material.x;
    surface.metallic = material.y;
    surface.position = args.view.world_from_scene * s.from_eye;
    float overhang;
    surface.normal = normalize(args.view.normal_from_scene * splat_normal(s, overhang));
    vec3 sight = LINE_OF_SIGHT(surface.position);
    bool faces_away = dot(surface.normal, sight) > 0.0;
    if (faces_away && args.view.facing == SPLAT_FACING_TURNED)
        surface.normal = turned_to_eye(surface.normal, normalize(sight), overhang);
    return !faces_away || args.view.facing != SPLAT_FACING_CULLED;
}
