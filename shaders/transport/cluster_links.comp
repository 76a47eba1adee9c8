#version 460
#extension GL_GOOGLE_include_directive : require
// Draws one of a cluster's links from the stopped beams of one of its members, by their weights.
#include "shaders/lib/prelude.glsl"

#include "shaders/transport/common.glsl"

#include "shaders/lib/beams.glsl"

void main()
{
    if (!has_item())
        return;
    uint cluster = item() % TRANSPORT.cluster_count, slot = item() / TRANSPORT.cluster_count;
    uint member = cluster == 0 ? 0 : TRANSPORT.members.at[cluster * CLUSTER_MEMBERS + slot % CLUSTER_MEMBERS];
    Patch p = load_patch(member);
    float stopped = 1.0 - TRANSPORT.openness.at[member], whole = 0.0;
    for (uint beam = 0; beam < BEAMS; beam++)
        whole += beam_weight(dot(beam_axis(beam), p.normal));

    float left = whole * stopped * (float(slot) + jitter_at(ivec3(p.centre) >> 1).x) / float(CLUSTER_LINKS);
    uint link = 0;
    for (uint beam = 0; beam < BEAMS && left >= 0.0; beam++) {
        uint at = beam / GROUP_BEAMS * patch_count() + member;
        float weight = beam_weight(dot(beam_axis(beam), p.normal)) * stopped_share(beam_bits(TRANSPORT.masks.at[at], beam));
        link = weight > 0.0 ? beam_link(load4(TRANSPORT.links, at), beam) : link;
        left -= weight;
    }
    TRANSPORT.cluster_links.at[item()] = cluster == 0 ? 0 : link | packUnorm2x16(vec2(0.0, stopped));
}
