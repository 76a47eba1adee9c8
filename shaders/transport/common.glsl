// What every pass that builds the transport shares. Each invocation takes one item.

#include "shaders/lib/splat.glsl"

#include "shaders/layout/transport_build.h"

layout(local_size_x = ITEM_GROUP_SIZE) in;
PASS_ARGS(transport_build_args);

#define TRANSPORT args.transport
#include "shaders/lib/grid.glsl"
#include "shaders/lib/scan.glsl"

// A voxel with this much stops two fifths of the light and counts as opaque: erring that way leaves
// a slanting surface no holes at corners.
const uint OPAQUE_WEIGHT = 2048;
const uint LEAST_CELL_WEIGHT = 1024;
const float SUM_UNIT = 1048576.0;

uint item()
{
    return args.first + gl_WorkGroupID.x * ITEM_GROUP_SIZE + thread_index();
}

bool has_item()
{
    return item() - args.first < args.count;
}

shared uint first_taken;

// Numbers `count` things, and gives the first. A workgroup's numbers are together, which keeps
// neighbours close in memory. Past `limit` the counter stops, so that it cannot wrap. Holds barriers.
uint take_numbers(uint counter, uint count, uint limit)
{
    uint total;
    uint before = workgroup_sum_before(count, total);
    if (thread_index() == 0) {
        first_taken = limit;
        if (total > 0 && atomicOr(args.counters.at[counter], 0) <= limit)
            first_taken = atomicAdd(args.counters.at[counter], total);
    }
    barrier();
    uint first = first_taken + before;
    barrier();
    return first;
}

ivec3 place_in_box(uint index, ivec3 size)
{
    return ivec3(index % size.x, index / size.x % size.y, index / size.x / size.y);
}
