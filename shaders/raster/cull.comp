#version 460
#extension GL_GOOGLE_include_directive : require
// Lists the chunks that may show in the region, in any order.

#include "shaders/lib/prelude.glsl"

#define ARGS cull_args
#include "shaders/raster/common.glsl"

layout(local_size_x = CULL_THREADS) in;

#include "shaders/raster/ellipse.glsl"
#include "shaders/raster/geometry.glsl"

bool chunk_may_show(chunk c)
{
    vec3 low = from_eye(c.low), high = from_eye(c.high);
    bool shows = !is_outside_crop(c.low, c.high);
    [[unroll]] for (uint i = 0; i < CULL_PLANES; i++) {
        cull_plane plane = args.planes[i];
        vec3 least = min(plane.normal * low, plane.normal * high);
        float rounding = 1e-5 * (abs(least.x) + abs(least.y) + abs(least.z));
        shows = shows && least.x + least.y + least.z + plane.offset <=
                             plane.reach * c.largest_scale + rounding;
    }
    return shows;
}

void main()
{
    uint index = gl_GlobalInvocationID.x;
    bool shows = index < args.view.chunk_count && chunk_may_show(args.view.chunks.at[index]);
    uvec4 showing = subgroupBallot(shows);
    uint count = subgroupBallotBitCount(showing), first = 0;
    if (gl_SubgroupInvocationID == 0 && count > 0)
        EXTEND_WORK(args.control.it.chunks, count, first);
    first = subgroupShuffle(first, 0);
    if (shows)
        args.shown_chunks.at[first + subgroupBallotExclusiveBitCount(showing)] =
            uvec4(unpackUint2x32(uint64_t(args.view.chunks.at[index].planes)), index, 0);
}
