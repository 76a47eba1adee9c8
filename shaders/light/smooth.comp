#version 460
#extension GL_GOOGLE_include_directive : require
// Averages a patch's ambient light with its neighbours', whose rays went between its own.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

mat4x3 decode(uvec4 words)
{
    return mat4x3(rgbe_decode(words.x), rgbe_decode(words.y), rgbe_decode(words.z), rgbe_decode(words.w));
}

void main()
{
    if (!has_item())
        return;
    uvec4 own = load4(args.unsmoothed, item());
    mat4x3 sum = decode(own);
    float total = 1.0;
    for (uint k = 0; own.x != AMBIENT_UNKNOWN && k < PATCH_NEIGHBOURS; k++) {
        Neighbour other = neighbour_of(item(), k);
        uvec4 words = load4(args.unsmoothed, other.number);
        float weight = words.x == AMBIENT_UNKNOWN ? 0.0 : other.weight;
        sum += weight * decode(words);
        total += weight;
    }
    sum /= total;
    args.lighting.ambient.at[item()] =
        own.x == AMBIENT_UNKNOWN ? own : uvec4(rgbe_encode(sum[0]), rgbe_encode(sum[1]), rgbe_encode(sum[2]), rgbe_encode(sum[3]));
}
