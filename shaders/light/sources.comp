#version 460
#extension GL_GOOGLE_include_directive : require
// Averages a cluster's patches.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

void main()
{
    if (!has_item())
        return;
    vec3 radiance = vec3(0.0), albedo = vec3(0.0);
    for (uint k = 0; item() > 0 && k < CLUSTER_MEMBERS; k++) {
        uint member = TRANSPORT.members.at[item() * CLUSTER_MEMBERS + k];
        radiance += rgbe_decode(args.lighting.radiance.at[member]) / float(CLUSTER_MEMBERS);
        albedo += patch_albedo(load_patch(member)) / float(CLUSTER_MEMBERS);
    }
    args.sources.at[item()] = uvec2(rgbe_encode(radiance), rgbe_encode(albedo));
    args.cluster_radiance.at[item()] = rgbe_encode(radiance);
}
