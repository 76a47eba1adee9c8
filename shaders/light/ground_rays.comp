#version 460
#extension GL_GOOGLE_include_directive : require
// Traces one group of beams from one point of the ground.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

void main()
{
    if (!has_item())
        return;
    uint point = item() % GROUND_POINTS, group = item() / GROUND_POINTS, mask = 0;
    vec3 origin = ground_point(args.ground, point) + GROUND_LIFT * args.ground.up;
    vec2 jitter = jitter_at(ivec3(point % GROUND_SIDE, point / GROUND_SIDE, 0));
    for (uint bit = 0; bit < GROUP_BEAMS * BEAM_RAYS; bit++) {
        vec3 direction;
        Hit hit;
        if (ray_from_surface(args.ground.up, group * GROUP_BEAMS + bit / BEAM_RAYS, bit % BEAM_RAYS, jitter, direction) &&
            trace(origin, direction, 1e9, hit))
            mask |= 1u << bit;
    }
    args.ground_masks.at[item()] = mask;
}
