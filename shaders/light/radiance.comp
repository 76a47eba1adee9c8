#version 460
#extension GL_GOOGLE_include_directive : require
// Adds the bounced light to what a patch sends out, for mirrors to show.
#include "shaders/lib/prelude.glsl"

#include "shaders/light/common.glsl"

void main()
{
    if (!has_item())
        return;
    vec3 arriving = vec3(0.0);
    for (uint k = 0; k < PATCH_NEIGHBOURS; k++) {
        uint neighbour = neighbour_of(item(), k).number;
        arriving += rgbe_decode(args.arriving.at[TRANSPORT.patch_clusters.at[neighbour]]) / float(PATCH_NEIGHBOURS);
    }
    vec3 direct = rgbe_decode(args.lighting.radiance.at[item()]);
    args.lighting.radiance.at[item()] = rgbe_encode(direct + patch_albedo(load_patch(item())) * arriving);
}
