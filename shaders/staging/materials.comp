#version 460
#extension GL_GOOGLE_include_directive : require
// Takes a capture's light out of one splat.
#include "shaders/lib/prelude.glsl"

#include "shaders/staging/common.glsl"

#include "shaders/lib/delight.glsl"
#include "shaders/lib/material.glsl"
#include "shaders/transport/caster.glsl"

// A normal may point either way. The side that was photographed is the one with more open patches,
// and more light on them.
vec3 outer_side(vec3 position, vec3 normal)
{
    float weights[2], brightness[2];
    for (uint side = 0; side < 2; side++) {
        vec3 way = side == 0 ? normal : -normal;
        Captured here = captured_at(position, way, 1.0, weights[side]);
        brightness[side] = luminance(captured_ambient(way, here.shares.x, here.bounce) + here.shares.z * captured_sun(way));
    }
    return weights[0] * brightness[0] >= weights[1] * brightness[1] ? normal : -normal;
}

void main()
{
    if (!has_item())
        return;
    Caster c = load_caster(item(), 1.0);
    vec3 normal = outer_side(c.centre, caster_normal(c, item()));
    float weight;
    Captured here = captured_at(c.centre, normal, share_in_range(c.centre), weight);
    vec3 color = splat_color(c.planes, c.index, min(args.casters.sh_degree, 2),
                             -normalize(normal * args.casters.to_grid), HEMISPHERE_GAINS);
    Surface s = Surface(c.centre, normal, args.casters.linear_color != 0 ? srgb_encode(color) : color, 0.0, 0.0, 1.0, 1.0);
    s = without_captured_light(s, here, false, 0.0, 0.0);
    args.materials.at[item()] = pack_estimated_material(Material(s.base_color, s.roughness, 0.0, s.specular));
}
