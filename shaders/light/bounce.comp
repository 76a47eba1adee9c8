#version 460
#extension GL_GOOGLE_include_directive : require
// Passes light once more from cluster to cluster.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/light.h"
#include "shaders/lib/rgbe.glsl"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(bounce_args);

void main()
{
    if (gl_GlobalInvocationID.x >= args.count)
        return;
    uint cluster = args.first + gl_GlobalInvocationID.x;
    vec3 arriving = vec3(0.0);
    [[unroll]] for (uint k = 0; k < CLUSTER_LINKS; k++) {
        uint link = args.links.at[k * args.cluster_count + cluster];
        arriving += float(link >> 16) * rgbe_decode(args.before.at[link & 0xffff]);
    }
    arriving /= 65535.0 * float(CLUSTER_LINKS);
    uvec2 source = load2(args.sources, cluster);
    args.after.at[cluster] = rgbe_encode(rgbe_decode(source.x) + rgbe_decode(source.y) * arriving);
    args.arriving.at[cluster] = rgbe_encode(arriving);
}
