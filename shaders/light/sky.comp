#version 460
#extension GL_GOOGLE_include_directive : require
// The share of the map's light that reaches a patch, or a point of the ground. As a ratio over the
// same beams, it is exactly 1 in the open however coarse they are.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

const bool ON_GROUND = (VARIANT & LIGHT_ON_GROUND) != 0;

void main()
{
    if (!has_item())
        return;
    vec3 normal = ON_GROUND ? args.ground.up : load_patch(item()).normal;
    float openness = ON_GROUND ? 0.5 : TRANSPORT.openness.at[item()];
    Words masks = ON_GROUND ? args.ground_masks : TRANSPORT.masks;
    uint stride = ON_GROUND ? GROUND_POINTS : patch_count();
    bool is_mixed = openness > 0.0 && openness < 1.0;

    vec3 reaching = vec3(0.0), lost = vec3(0.0);
    for (uint group = 0; is_mixed && group < BEAM_GROUPS; group++) {
        uint mask = masks.at[group * stride + item()];
        [[unroll]] for (uint slot = 0; slot < GROUP_BEAMS; slot++) {
            uint beam = group * GROUP_BEAMS + slot;
            float cosine = dot(args.beams.axes[beam], normal);
            vec3 open, stopped;
            sky_along(beam, cosine, beam_bits(mask, slot), open, stopped);
            reaching += beam_weight(cosine) * open;
            lost += beam_weight(cosine) * stopped;
        }
    }
    if (ON_GROUND)
        args.sky_shares.at[item()] = floatBitsToUint(luminance(lost) / (luminance(reaching + lost) + 1e-30));
    else
        args.sky_shares.at[item()] = rgbe_encode(is_mixed ? share_of(reaching, reaching + lost) : vec3(openness));
}
