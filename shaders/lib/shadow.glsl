// The filtered look-up in a light's LAYER_SHADOW.
#ifndef LIB_SHADOW
#define LIB_SHADOW

#include "shaders/layout/lighting.h"

// A cubic B-spline: smooth enough that no texel shows in a magnified edge.
float shadow_filter(float offset)
{
    float outer = max(2.0 - abs(offset), 0.0);
    float inner = max(1.0 - abs(offset), 0.0);
    return (outer * outer * outer - 4.0 * inner * inner * inner) / 6.0;
}

// The share of the light that reaches a point whose normal faces it.
float shadow_visibility(shadow_map map, vec3 position, vec3 normal)
{
    vec3 n = map.from_world * normal / map.texels_per_unit;
    vec3 point = map.from_world * position + map.eye + n * map.thickness;
    // Each texel is compared with the receiver's own plane there, or a slope would shadow itself.
    vec2 slope = n.xy / max(-n.z, 0.25);
    vec2 corner = floor(point.xy - 1.5);
    float blocked = 0.0;
    for (uint tap = 0; tap < (map.size == 0 ? 0 : 16); tap++) {
        vec2 texel = corner + vec2(tap & 3, tap >> 2);
        if (min(texel.x, texel.y) >= 0.0 && max(texel.x, texel.y) < float(map.size)) {
            vec2 offset = texel + 0.5 - point.xy;
            vec4 depths = map.depths.at[uint(texel.y) * map.size + uint(texel.x)];
            vec4 behind = point.z + dot(slope, offset) - depths * map.texels_per_unit;
            blocked += shadow_filter(offset.x) * shadow_filter(offset.y) *
                       dot(clamp(behind / map.thickness, 0.0, 1.0), vec4(0.25));
        }
    }
    return max(1.0 - blocked, 0.0);
}

#endif
