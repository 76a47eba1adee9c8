#version 460
#extension GL_GOOGLE_include_directive : require
// Sums how much of the sky each side of a cell sees.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/lib/beams.glsl"

void main()
{
    if (!has_item())
        return;
    uvec4 words = load4(TRANSPORT.cells, item());
    vec3 normal = unpack_disc(words.xy).normal;
    vec3 sum = vec3(0.0);
    for (uint group = 0; group < BEAM_GROUPS; group++) {
        uint at = group * patch_count() + item();
        uvec2 masks = uvec2(TRANSPORT.masks.at[at], TRANSPORT.masks.at[at + TRANSPORT.cell_count]);
        for (uint slot = 0; slot < GROUP_BEAMS; slot++)
            sum += beam_weight(dot(beam_axis(group * GROUP_BEAMS + slot), normal)) *
                   vec3(1.0 - stopped_share(beam_bits(masks.x, slot)), 1.0 - stopped_share(beam_bits(masks.y, slot)), 1.0);
    }
    vec2 openness = sum.xy / sum.z;
    TRANSPORT.openness.at[item()] = openness.x;
    TRANSPORT.openness.at[item() + TRANSPORT.cell_count] = openness.y;
    Words(TRANSPORT.cells).at[4 * item() + 2] = words.z & 0xffff | packUnorm4x8(vec4(0.0, 0.0, openness));
}
