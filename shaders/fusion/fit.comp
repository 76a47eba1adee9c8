#version 460
#extension GL_GOOGLE_include_directive : require
// Fits a plane to the depths round one pixel of one view.
#include "shaders/lib/prelude.glsl"

#include "shaders/fusion/common.glsl"

const int REACH = 2;
const float DEVIATION = 1.25;
// A neighbour whose depth differs by more than this, and so much for each pixel between, is
// probably of another surface.
const float ROUGHNESS = 4.0, STEEPNESS = 2.0;

vec4 fit(uint map, vec2 place, float own)
{
    mat3 moments = mat3(1e-3);
    vec3 rises = vec3(0.0);
    for (int y = -REACH; y <= REACH; y++)
        [[unroll]] for (int x = -REACH; x <= REACH; x++) {
            vec3 terms = vec3(x, y, 1.0);
            float rise = uintBitsToFloat(args.nearness.at[pixel_index(map, place + terms.xy)]) - own;
            float misfit = rise / (ROUGHNESS + STEEPNESS * length(terms.xy)), likeness = 1.0 / (1.0 + misfit * misfit);
            float weight = exp(-0.5 * dot(terms.xy, terms.xy) / (DEVIATION * DEVIATION)) * likeness * likeness * likeness;
            moments += outerProduct(weight * terms, terms);
            rises += weight * rise * terms;
        }
    vec3 normal = normalize(vec3(-(inverse(moments) * rises).xy, 1.0));
    float support = moments[2].z / (2.0 * PI * DEVIATION * DEVIATION);
    return vec4(normal, smoothstep(0.45, 0.85, support) * normal.z);
}

void main()
{
    if (!has_item())
        return;
    uint row = item() / args.side;
    float own = uintBitsToFloat(args.nearness.at[item()]);
    vec4 plane = vec4(0.0);
    // A loop, since a CPU device skips only those.
    for (bool is_due = own > 0.0; is_due; is_due = false)
        plane = fit(row / args.side, vec2(item() % args.side, row % args.side), own);
    args.slopes.at[item()] = packSnorm4x8(plane);
}
