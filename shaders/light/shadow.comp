#version 460
#extension GL_GOOGLE_include_directive : require
// Draws a surfel into a shadow map. The least depth wins, so the order does not matter.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/light.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(shadow_args);

#include "shaders/lib/disc.glsl"
#include "shaders/lib/shadow_view.glsl"

const bool IS_LAMP = (VARIANT & FEATURE_LAMPS) != 0;
const bool ONLY_OBJECTS = (VARIANT & FEATURE_OBJECTS) != 0;
// Just enough for a voxel's neighbours to close up, since any more widens every shadow.
const float CASTING_RADIUS = 0.8;
// In texels. Seen edge on, a disc still covers a row of them; touching a lamp, it is not drawn whole.
const float LEAST_RADIUS = 0.55;
const float GREATEST_RADIUS = 48.0;

void draw(Disc disc, uint face)
{
    InLight seen = seen_by_light(args.map, IS_LAMP, face, disc.centre, disc.normal);
    vec3 n = seen.normal;
    float radius = min(CASTING_RADIUS * seen.scale, GREATEST_RADIUS);
    // The ellipse's covariance: xx, yy and xy.
    vec3 c = radius * radius * vec3(1.0 - n.xy * n.xy, -n.x * n.y) + vec3(LEAST_RADIUS * LEAST_RADIUS * vec2(1.0), 0.0);
    vec3 conic = vec3(c.y, c.x, -2.0 * c.z) / (c.x * c.y - c.z * c.z);
    vec2 slope = -n.xy * n.z / ((n.z * n.z + 1e-3) * seen.scale);

    float last = float(args.map.size - 1 - BELL_SIDE);
    vec2 low = max(ceil(seen.texel - 0.5 - sqrt(c.xy)), float(BELL_SIDE)), high = min(floor(seen.texel - 0.5 + sqrt(c.xy)), last);
    Words depths = Words(uint64_t(args.map.depths) + 4 * face * args.map.size * args.map.size);
    for (vec2 texel = low; low.x <= high.x && texel.y <= high.y;) {
        vec2 d = texel + 0.5 - seen.texel;
        float depth = max(seen.depth + clamp(dot(slope, d), -CASTING_RADIUS, CASTING_RADIUS), 0.0);
        if (dot(conic, vec3(d * d, d.x * d.y)) <= 1.0)
            atomicMin(depths.at[uint(texel.y) * args.map.size + uint(texel.x)], floatBitsToUint(depth));
        texel = texel.x < high.x ? texel + vec2(1.0, 0.0) : vec2(low.x, texel.y + 1.0);
    }
}

void main()
{
    if (gl_GlobalInvocationID.x >= args.count)
        return;
    uvec2 words = load2(args.surfels, args.first + gl_GlobalInvocationID.x);
    if (ONLY_OBJECTS && (words.x & 1) == 0)
        return;
    Disc disc = unpack_disc(words);
    for (uint face = 0; face < (IS_LAMP ? args.map.faces : 1); face++)
        draw(disc, face);
}
