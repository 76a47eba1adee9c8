// The lattice of points on the ground.
#ifndef LIB_GROUND
#define LIB_GROUND

#include "shaders/lib/grid.glsl"

// The ground's rays start this far above it, so that a base that rests on it stops them.
const float GROUND_LIFT = 0.1;

vec3 ground_point(ground plane, uint index)
{
    vec2 s = vec2(index % GROUND_SIDE, index / GROUND_SIDE) * (2.0 / float(GROUND_SIDE - 1)) - 1.0;
    return plane.centre + tangents_of(plane.up) * (plane.spread * s / (1.0 - GROUND_WARP * abs(s)));
}

// The share of the map's light that is kept from a point of the plane.
float ground_map_shadow(ground plane, vec3 position)
{
    vec2 offset = (position - plane.centre) * tangents_of(plane.up) / plane.spread;
    vec2 s = offset / (1.0 + GROUND_WARP * abs(offset));
    vec2 place = clamp(0.5 * s + 0.5, 0.0, 1.0) * float(GROUND_SIDE - 1);
    uvec2 corner = min(uvec2(place), GROUND_SIDE - 2);
    vec2 blend = place - vec2(corner);
    uint at = corner.y * GROUND_SIDE + corner.x;
    float shadow = mix(mix(plane.map_shadow.at[at], plane.map_shadow.at[at + 1], blend.x),
                       mix(plane.map_shadow.at[at + GROUND_SIDE], plane.map_shadow.at[at + GROUND_SIDE + 1], blend.x), blend.y);
    return shadow * (1.0 - smoothstep(0.9, 1.0, max(abs(s.x), abs(s.y))));
}

#endif
