#version 460
#extension GL_GOOGLE_include_directive : require
// Sums the bounced light on a patch. Neighbours take alternate beams, and smoothing joins them.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

void main()
{
    if (!has_item())
        return;
    Patch p = load_patch(item());
    float openness = TRANSPORT.openness.at[item()];
    ivec3 cell = ivec3(p.centre) >> 1;
    vec4 sum = vec4(0.0, 0.0, 0.0, 1e-30);
    for (uint group = 0; p.lift > 0.0 && openness < 1.0 && group < BEAM_GROUPS; group++) {
        uint mask = TRANSPORT.masks.at[group * patch_count() + item()];
        uvec4 links = load4(TRANSPORT.links, group * patch_count() + item());
        [[unroll]] for (uint pair = 0; pair < GROUP_BEAMS / 2; pair++) {
            uint first = group * GROUP_BEAMS + 2 * pair, odd = (first / BEAMS_SIDE ^ cell.x ^ cell.y ^ cell.z) & 1;
            float weight = beam_weight(odd != 0 ? dot(args.beams.axes[first + 1], p.normal) : dot(args.beams.axes[first], p.normal)) *
                           stopped_share(beam_bits(mask, 2 * pair + odd));
            sum += weight * vec4(rgbe_decode(args.cluster_radiance.at[links[pair] >> 16 * odd & 0xffff]), 1.0);
        }
    }
    bool has_map = (args.lighting.features & FEATURE_MAP) != 0;
    uint sky_share = has_map ? args.sky_shares.at[item()] : rgbe_encode(vec3(openness));
    args.unsmoothed.at[item()] = uvec4(p.lift > 0.0 ? sky_share : AMBIENT_UNKNOWN, rgbe_encode(sum.rgb * ((1.0 - openness) / sum.a)), 0, 0);
}
