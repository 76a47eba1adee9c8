// The filtered look-up in a light's LAYER_SHADOW. Widths are in its texels, and depths in voxels.
#ifndef LIB_SHADOW
#define LIB_SHADOW

#include "shaders/lib/shadow_view.glsl"

// The deviation of the narrowest filter.
const float SHARP_WIDTH = 0.8;
const uint TAP_BATCH = 8;

// A GPU hides the wait for memory only if several taps load at once, with no branch between them.
// On a CPU device unrolling would only lengthen compilation.
#define FOR_EACH_TAP(tap, count, statement) \
    if (ON_CPU) { [[dont_unroll]] for (uint tap = 0; tap < (count); tap++) statement; } \
    else { [[unroll]] for (uint tap = 0; tap < (count); tap++) statement; }

// A point that may be in shadow, and its surface's change of depth across the map. Each texel is
// compared with that plane, or a slope would shadow itself.
struct Receiver {
    Floats depths; // of its face
    uint size;
    vec2 texel;
    float depth;
    vec2 slope;
    float trust; // in that slope where it leads away from the light, and an error would darken
    float per_onset;
};

// The share of the light that a caster stops, where the receiver's plane has risen by so much.
float share_blocked(Receiver receiver, float rise, float caster)
{
    return clamp((receiver.depth - caster + min(rise, receiver.trust * rise)) * receiver.per_onset, 0.0, 1.0);
}

// The narrowest filter is a bell that is wide enough to hide the steps of texels and voxels in a
// magnified edge.
float bell(float offset)
{
    float dome = 1.0 - offset * offset * (4.0 / float(BELL_SIDE * BELL_SIDE));
    return dome * dome;
}

// `offset` leads from the receiver to the row's first texel. Gives the weighted sum of the shares,
// and of the weights.
vec2 blocked_in_row(Receiver receiver, uint first, vec2 offset, inout float nearest)
{
    Floats row = Floats(uint64_t(receiver.depths) + 4 * uint64_t(first));
    vec2 sum = vec2(0.0);
    [[unroll]] for (uint i = 0; i < BELL_SIDE; i++) {
        float caster = row.at[i], rise = receiver.slope.x * (offset.x + float(i)) + receiver.slope.y * offset.y;
        sum += bell(offset.x + float(i)) * vec2(share_blocked(receiver, rise, caster), 1.0);
        nearest = min(nearest, caster);
    }
    return bell(offset.y) * sum;
}

// Both of these give the share of the light that is stopped, and that times how far above.
vec2 blocked_in_bell(Receiver receiver)
{
    vec2 corner = floor(receiver.texel) - float(BELL_SIDE / 2), offset = corner + 0.5 - receiver.texel, sum = vec2(0.0);
    uvec2 first = uvec2(clamp(corner, 0.0, float(receiver.size - BELL_SIDE)));
    float nearest = receiver.depth;
    FOR_EACH_TAP(i, BELL_SIDE, sum += blocked_in_row(receiver, (first.y + i) * receiver.size + first.x, offset + vec2(0, i), nearest))
    // The edge that the bell has smoothed is made steep again.
    return smoothstep(0.0, 1.0, sum.x / sum.y) * vec2(1.0, receiver.depth - nearest);
}

vec2 blocked_at(Receiver receiver, vec2 place)
{
    vec2 texel = floor(place), inside = clamp(texel, 0.0, float(receiver.size - 1));
    float caster = receiver.depths.at[uint(inside.y * float(receiver.size) + inside.x)];
    float share = share_blocked(receiver, dot(receiver.slope, texel + (0.5 - receiver.texel)), caster);
    return share * vec2(1.0, max(receiver.depth - caster, 0.0));
}

// The mean over a disc, in a sunflower's pattern. It is the same for every pixel, since noise would
// spoil both the picture and its compression.
vec2 blocked_in_disc(Receiver receiver, float deviation, uint taps)
{
    const mat2 GOLDEN_TURN = mat2(-0.73736888, 0.67549029, -0.67549029, -0.73736888);
    vec2 spoke = vec2(2.0 * deviation * inversesqrt(float(taps)), 0.0), sum = vec2(0.0);
    for (uint first = 0; first < taps; first += TAP_BATCH) {
        FOR_EACH_TAP(i, TAP_BATCH,
                     sum += blocked_at(receiver, receiver.texel + (spoke = GOLDEN_TURN * spoke) * sqrt(float(first + i) + 0.5)))
    }
    return sum / float(taps);
}

// The deviation of a shadow's edge, where its caster is `gap` nearer to the light.
float penumbra(shadow_map map, bool is_lamp, InLight seen, float gap)
{
    float deviation = map.softness * gap * seen.scale / (is_lamp ? max(seen.depth - gap, 1.0) : 1.0);
    return min(deviation, 0.125 * float(map.size));
}

// The share of the light that reaches a point just above a surface. The edge widens with the
// distance from what casts it (Fernando 2005, "Percentage-Closer Soft Shadows").
float shadow_visibility(shadow_map map, bool is_lamp, vec3 position, vec3 normal)
{
    uint face = is_lamp && map.faces == 2 && (map.from_grid * (position - map.origin)).z < 0.0 ? 1 : 0;
    InLight seen = seen_by_light(map, is_lamp, face, position, normal);
    float facing = max(-seen.normal.z, 0.0);
    // Under a grazing light a texel is a long stretch of the surface, so the point rises by one.
    vec2 texel = seen.texel + seen.normal.xy * (1.0 - facing);
    Receiver receiver = Receiver(Floats(uint64_t(map.depths) + 4 * face * map.size * map.size), map.size,
                                 clamp(texel, -1e6, 1e6), seen.depth, seen.normal.xy / (max(facing, 0.05) * seen.scale),
                                 min(4.0 * facing, 1.0), map.per_onset);

    vec2 sharp = blocked_in_bell(receiver);
    float farthest_gap = max(seen.depth - map.nearest, 0.0);
    float widest = penumbra(map, is_lamp, seen, is_lamp ? min(farthest_gap, 0.6 * seen.depth) : farthest_gap);
    if (widest <= SHARP_WIDTH)
        return 1.0 - sharp.x;

    float span = map.smoothness * widest;
    vec2 around = blocked_in_disc(receiver, widest, span > 4.0 ? 16 : 8);
    around += 0.125 * sharp;
    float deviation = penumbra(map, is_lamp, seen, around.y / max(around.x, 1e-6));
    float blocked = sharp.x;
    if (deviation > SHARP_WIDTH && around.x < 1.124)
        blocked = mix(blocked, blocked_in_disc(receiver, deviation, span > 12.0 ? 64 : span > 4.0 ? 32 : 16).x,
                      smoothstep(SHARP_WIDTH, 2.0 * SHARP_WIDTH, deviation));
    return clamp(1.0 - blocked, 0.0, 1.0);
}

#endif
