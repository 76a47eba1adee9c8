#version 460
#extension GL_GOOGLE_include_directive : require
// Averages a cluster's colours. They are the light that it sent out when it was photographed.
#include "shaders/lib/prelude.glsl"

#include "shaders/capture/common.glsl"

void main()
{
    if (!has_item())
        return;
    vec3 sum = vec3(0.0);
    for (uint k = 0; item() > 0 && k < CLUSTER_MEMBERS; k++)
        sum += rgbe_decode(args.colors.at[TRANSPORT.members.at[item() * CLUSTER_MEMBERS + k]]);
    args.cluster_colors.at[item()] = rgbe_encode(sum / float(CLUSTER_MEMBERS));
}
