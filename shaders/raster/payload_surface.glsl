// What a splat is made of, for LAYER_SURFACE and LAYER_SHADED.

#include "shaders/lib/estimated_normal.glsl"
#include "shaders/lib/material.glsl"

vec3 sight_in_scene(Seen s)
{
    return ORTHOGRAPHIC ? args.view.forward : normalize(s.from_eye);
}

// Among those of its own scene.
uint splat_number(Seen s)
{
    return s.id - (STAGED ? args.view.staging.first_chunk * CHUNK_SPLATS : 0);
}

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
        return unpack_estimated_normal(args.view.estimated_normals.at[splat_number(s)], overhang);
    return thinnest_axis(s.shape);
}

// Splats just past an outline still show there. Reversed, they would light its dark side and
// blacken its lit one, so they are mirrored instead. The change is gradual, or they would flicker.
vec3 turned_to_eye(vec3 normal, vec3 ray, float overhang)
{
    float reversed = smoothstep(0.6 * overhang, 1.4 * overhang + 1e-6, dot(normal, ray));
    return normalize(mix(reflect(normal, ray), -normal, reversed));
}

// In sRGB. `normal` is in scene space, on the eye's side.
vec3 captured_color(Seen s, vec3 normal)
{
    bool is_mean = args.view.color_kind == COLOR_MEAN_SEEN;
    vec3 color = splat_color(s.planes, s.index, min(args.view.sh_degree, is_mean ? 2 : 3), is_mean ? -normal : sight_in_scene(s),
                             is_mean ? HEMISPHERE_GAINS : vec3(1.0));
    return args.view.linear_color != 0 ? srgb_encode(color) : color;
}

// An object's material is final, but for being encoded as the main scene's colours are.
Surface as_object(Seen s, Surface surface, Material material)
{
    staging own = args.view.staging;
    if (uint64_t(own.estimated_materials) != 0)
        material = with_estimate(material, load2(own.estimated_materials, splat_number(s)), own.delight);
    surface = Surface(surface.position, surface.normal, material.base_color, material.roughness, material.metallic,
                      material.specular, 1.0);
    surface = with_overrides(surface, own.overrides);
    if (args.view.color_kind != COLOR_BASE)
        surface.base_color = srgb_encode(surface.base_color);
    return surface;
}

// Returns false if the splat faces away and is not drawn.
bool splat_surface(Seen s, out Surface surface)
{
    Material material = splat_material(s.planes, s.index, args.view.material_plane, args.view.linear_color != 0);
    surface.base_color = material.base_color;
    surface.roughness = material.roughness;
    surface.metallic = material.metallic;
    surface.specular = material.specular;
    surface.of_objects = 0.0;
    surface.position = args.view.world_from_scene * s.from_eye;
    float overhang;
    vec3 normal = splat_normal(s, overhang);
    surface.normal = normalize(args.view.normal_from_scene * normal);
    vec3 sight = LINE_OF_SIGHT(surface.position);
    bool faces_away = dot(surface.normal, sight) > 0.0;
    if (faces_away && args.view.facing == SPLAT_FACING_TURNED)
        surface.normal = turned_to_eye(surface.normal, normalize(sight), overhang);
    for (bool is_due = args.view.color_kind != COLOR_BASE; is_due; is_due = false)
        surface.base_color = captured_color(s, faces_away ? -normal : normal);
    if (STAGED && args.view.staging.owner != 0)
        surface = as_object(s, surface, material);
    return !faces_away || args.view.facing != SPLAT_FACING_CULLED;
}

// Along each ray a splat is densest on one plane: depth regressed on the screen position.
vec2 depth_slope(Seen s, Ellipse e)
{
    vec3 x_row, y_row;
    screen_rows(s, clamped_slope(s), x_row, y_row);
    vec3 depth_row = transpose(s.axes)[2];
    vec2 covariance = vec2(dot(x_row, depth_row), dot(y_row, depth_row));
    float along = e.a * covariance.x + e.b * covariance.y;
    vec2 gradient = vec2(e.a * along, e.b * along + e.c * e.c * covariance.y) / (0.5 * LOG2_E);
    return gradient / sample_width(s.position.z);
}
