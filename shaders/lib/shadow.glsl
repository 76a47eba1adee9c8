// The filtered look-up in a light's LAYER_SHADOW. All lengths here are in its texels.
#ifndef LIB_SHADOW
#define LIB_SHADOW

#include "shaders/layout/lighting.h"

// The deviation of the narrowest filter.
const float SHARP_WIDTH = 0.6;
const uint SEARCH_TAPS = 16;
const uint TAP_BATCH = 8;

// A GPU hides the wait for memory only if several taps load at once, with no branch between them.
// On a CPU device unrolling would only lengthen compilation.
#define FOR_EACH_TAP(tap, count, statement) \
    if (ON_CPU) { [[dont_unroll]] for (uint tap = 0; tap < (count); tap++) statement; } \
    else { [[unroll]] for (uint tap = 0; tap < (count); tap++) statement; }

// A point that may be in shadow, and its surface's change of depth across the map. Each texel is
// compared with that plane, or a slope would shadow itself.
struct Receiver {
    vec3 point;
    vec2 slope;
    float trust; // in that slope where it leads away from the light, and an error would darken
};

// Gives the receiver's depth at a texel, or one in front of everything outside the map.
float depth_at(shadow_map map, Receiver receiver, vec2 texel, out uint index)
{
    vec2 inside = clamp(texel, 0.0, float(map.size - 1));
    index = uint(inside.y * float(map.size) + inside.x);
    float rise = dot(receiver.slope, texel + 0.5 - receiver.point.xy);
    return inside == texel ? receiver.point.z + min(rise, receiver.trust * rise) : 0.0;
}

// The share of the light that is stopped above the receiver at a texel, and that times how far.
vec2 blocked_at(shadow_map map, Receiver receiver, vec2 texel)
{
    uint index;
    float depth = depth_at(map, receiver, texel, index);
    vec4 behind = depth - map.depths.at[index] * map.texels_per_unit;
    float share = dot(clamp(behind * (1.0 / map.thickness), 0.0, 1.0), vec4(0.25));
    return share * vec2(1.0, max(behind.x, 0.0));
}

// The same for the faintest level alone, which is a quarter as much to load.
vec2 caster_at(shadow_map map, Receiver receiver, vec2 texel)
{
    uint index;
    float depth = depth_at(map, receiver, texel, index);
    float behind = max(depth - Floats(map.depths).at[4 * index] * map.texels_per_unit, 0.0);
    return min(behind * (1.0 / map.thickness), 1.0) * vec2(1.0, behind);
}

// Weighted by a quadratic B-spline, so that no texel shows in a magnified edge.
vec3 sharp_tap(shadow_map map, Receiver receiver, uint tap)
{
    vec2 step = vec2(tap % 3, tap / 3) - 1.0;
    vec2 within = fract(receiver.point.xy) - 0.5, reach = 0.5 + step * within;
    vec2 weights = mix(0.5 * reach * reach, 0.75 - within * within, equal(step, vec2(0.0)));
    return weights.x * weights.y * vec3(blocked_at(map, receiver, floor(receiver.point.xy) + step), 1.0);
}

// A sunflower's pattern over a disc that fades towards its rim. It is the same for every pixel,
// since noise would spoil both the picture and its compression.
vec2 next_in_disc(Receiver receiver, inout vec2 spoke, uint tap, uint taps)
{
    spoke = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888) * spoke;
    return floor(receiver.point.xy + spoke * sqrt(1.0 - sqrt(1.0 - (float(tap) + 0.5) / float(taps))));
}

vec2 first_spoke(float deviation)
{
    return vec2(2.45 * deviation, 0.0);
}

float blocked_softly(shadow_map map, Receiver receiver, float deviation)
{
    uint taps = map.softness > 0.025 ? 64 : 32;
    vec2 spoke = first_spoke(deviation);
    float sum = 0.0;
    for (uint first = 0; first < taps; first += TAP_BATCH) {
        FOR_EACH_TAP(i, TAP_BATCH, sum += blocked_at(map, receiver, next_in_disc(receiver, spoke, first + i, taps)).x)
    }
    return sum / float(taps);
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
    // No caster is nearer to the light than half the map's size.
    float widest = map.softness * max(receiver.point.z - 0.5 * float(map.size), 0.0);
    vec2 outside = abs(receiver.point.xy - 0.5 * float(map.size)) - 0.5 * float(map.size);
    if (!all(lessThanEqual(outside, first_spoke(widest).xx)))
        return 1.0;

    vec3 sharp = vec3(0.0);
    FOR_EACH_TAP(i, 9, sharp += sharp_tap(map, receiver, i))
    sharp /= sharp.z;
    vec2 around = vec2(0.0), spoke = first_spoke(widest);
    FOR_EACH_TAP(i, SEARCH_TAPS, around += caster_at(map, receiver, next_in_disc(receiver, spoke, i, SEARCH_TAPS)))

    float deviation = map.softness * (around.y + sharp.y) / max(around.x + sharp.x, 1e-6);
    float blocked = sharp.x;
    if (deviation > SHARP_WIDTH)
        blocked = mix(blocked, blocked_softly(map, receiver, deviation),
                      smoothstep(SHARP_WIDTH, 2.0 * SHARP_WIDTH, deviation));
    return clamp(1.0 - blocked, 0.0, 1.0);
}

#endif
