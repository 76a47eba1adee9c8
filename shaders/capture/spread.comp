#version 460
#extension GL_GOOGLE_include_directive : require
// Carries base colours one step farther, most of all into the doubtful patches at the edge of a shadow.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

void main()
{
    if (!has_item())
        return;
    vec4 own = args.unspread.at[item()], sum = own;
    float total = 1.0;
    for (uint k = 0; k < PATCH_NEIGHBOURS; k++) {
        Neighbour other = neighbour_of(item(), k);
        sum += other.weight * args.unspread.at[other.number];
        total += other.weight;
    }
    sum /= total;
    args.spread.at[item()] = sum;
    Words(CAPTURED.patches).at[4 * item() + 1] = rgbe_encode(sum.rgb / sum.a);
}
