// The filtered look-up in a light's LAYER_SHADOW. All lengths here are in its texels.
#ifndef LIB_SHADOW
#define LIB_SHADOW

#include "shaders/layout/lighting.h"

const uint SEARCH_TAPS = 16;
const uint PENUMBRA_TAPS = 48;
// The deviation of the narrowest filter.
const float SHARP_WIDTH = 0.6;

// A point that may be in shadow, and its surface's change of depth across the map. Each texel is
// compared with that plane, or a slope would shadow itself.
struct Receiver {
    vec3 point;
    vec2 slope;
    float trust; // in that slope where it leads away from the light, and an error would darken
};

// The share of the light that is stopped above the receiver at a texel, and that times how far.
vec2 blocked_at(shadow_map map, Receiver receiver, vec2 texel)
{
    if (min(texel.x, texel.y) < 0.0 || max(texel.x, texel.y) >= float(map.size))
        return vec2(0.0);
    vec4 depths = map.depths.at[uint(texel.y) * map.size + uint(texel.x)];
    float rise = dot(receiver.slope, texel + 0.5 - receiver.point.xy);
    float depth = receiver.point.z + min(rise, receiver.trust * rise);
    vec4 behind = max(depth - depths * map.texels_per_unit, 0.0);
    vec4 shares = 0.25 * min(behind / map.thickness, 1.0);
    return vec2(dot(shares, vec4(1.0)), dot(shares, behind));
}

// A cubic B-spline: smooth enough that no texel shows in a magnified edge.
float sharp_weight(float offset)
{
    float outer = max(2.0 - abs(offset), 0.0);
    float inner = max(1.0 - abs(offset), 0.0);
    return (outer * outer * outer - 4.0 * inner * inner * inner) / 6.0;
}

vec2 blocked_sharply(shadow_map map, Receiver receiver)
{
    vec2 corner = floor(receiver.point.xy - 1.5);
    vec3 sum = vec3(0.0);
    for (uint tap = 0; tap < 16; tap++) {
        vec2 texel = corner + vec2(tap & 3, tap >> 2);
        vec2 offset = texel + 0.5 - receiver.point.xy;
        sum += sharp_weight(offset.x) * sharp_weight(offset.y) *
               vec3(blocked_at(map, receiver, texel), 1.0);
    }
    return sum.xy / sum.z;
}

// The mean over a disc that fades towards its rim, from a sunflower's pattern of taps. They are the
// same for every pixel, since noise would spoil both the picture and its compression.
vec2 blocked_softly(shadow_map map, Receiver receiver, float deviation, uint taps)
{
    const mat2 golden_turn = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);
    vec2 spoke = vec2(2.45 * deviation, 0.0), sum = vec2(0.0);
    for (uint tap = 0; tap < taps; tap++) {
        float radius = sqrt(1.0 - sqrt(1.0 - (float(tap) + 0.5) / float(taps)));
        sum += blocked_at(map, receiver, floor(receiver.point.xy + radius * spoke));
        spoke = golden_turn * spoke;
    }
    return sum / max(float(taps), 1.0);
}

// The share of the light that reaches a point whose normal faces it. The edge widens with the
// distance from what casts it (Fernando 2005, "Percentage-Closer Soft Shadows").
float shadow_visibility(shadow_map map, vec3 position, vec3 normal)
{
    if (map.size == 0)
        return 1.0;
    vec3 n = map.from_world * normal / map.texels_per_unit;
    // The surface is raised by its thickness. The point goes up along the light's ray, which leaves
    // the shadow in its place, except under a grazing light, where that would be a long way.
    float trust = clamp(-4.0 * n.z, 0.0, 1.0);
    vec3 lift = (1.0 - trust) * n - vec3(0.0, 0.0, 1.0 / max(-n.z, 0.25));
    Receiver receiver = Receiver(map.from_world * position + map.eye + map.thickness * lift,
                                 n.xy / max(-n.z, 0.01), trust);
    // Casters lie between half the map's size and one and a half times it from the light.
    float farthest = max(receiver.point.z - 0.5 * float(map.size), 0.0);
    vec2 sharp = blocked_sharply(map, receiver);
    vec2 around = blocked_softly(map, receiver, map.softness * farthest, SEARCH_TAPS);
    vec2 casters = around + sharp / float(SEARCH_TAPS);
    float deviation = map.softness * casters.y / max(casters.x, 1e-6);
    float softness = smoothstep(SHARP_WIDTH, 2.0 * SHARP_WIDTH, deviation);
    if (min(sharp.x, around.x) > 0.999)
        softness = 0.0;
    float soft = blocked_softly(map, receiver, deviation, softness > 0.0 ? PENUMBRA_TAPS : 0).x;
    return clamp(1.0 - mix(sharp.x, soft, softness), 0.0, 1.0);
}

#endif
