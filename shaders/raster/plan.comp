#version 460
#extension GL_GOOGLE_include_directive : require
// One workgroup gives each tile its place among the entries, and orders the tiles longest list
// first, so that no slow one starts last. If a list would overflow, all are left empty.

#include "shaders/lib/prelude.glsl"

#include "shaders/raster/common.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/scan.glsl"

// Two to a doubling; the last holds the empty tiles.
const uint SIZE_CLASSES = 32;
// Sums stop here, which is past any capacity, so that the workgroup's total cannot wrap.
const uint TOO_MANY = 1u << 30;

shared uint class_cursors[SIZE_CLASSES];
shared uint longest_list;
shared uint coarse_total;

uint size_class(uint count)
{
    int half_octaves = int(floatBitsToUint(float(count)) >> 22) - 2 * 127;
    return count == 0 ? SIZE_CLASSES - 1 : uint(clamp(33 - half_octaves, 0, SIZE_CLASSES - 2));
}

void main()
{
    uint thread = thread_index(), tile_count = args.tiles_wide * args.tiles_high;
    uint share = (tile_count + gl_WorkGroupSize.x - 1) / gl_WorkGroupSize.x;
    uint begin = thread * share, end = min(begin + share, tile_count);
    if (thread < SIZE_CLASSES)
        class_cursors[thread] = 0;
    if (thread == 0)
        longest_list = coarse_total = 0;
    barrier();

    uint batch_count = args.control.it.report.batch_count;
    uint sum = 0, longest = 0;
    for (uint tile = begin; tile < end; tile++) {
        uint count = args.tile_counts.at[tile];
        atomicAdd(class_cursors[size_class(count)], 1);
        sum = min(sum + count, TOO_MANY);
        longest = max(longest, count);
    }
    atomicMax(longest_list, longest);
    atomicAdd(coarse_total, sum / gl_WorkGroupSize.x);
    uint total;
    uint first_entry = workgroup_sum_before(sum, total);
    if (coarse_total >= TOO_MANY / gl_WorkGroupSize.x)
        total = TOO_MANY;
    bool fits = total <= args.entry_capacity && batch_count <= args.batch_capacity;

    if (gl_SubgroupID == 0) {
        uint before = 0;
        [[unroll]] for (uint first = 0; first < SIZE_CLASSES; first += LANES) {
            uint index = first + gl_SubgroupInvocationID;
            uint count = index < SIZE_CLASSES ? class_cursors[index] : 0;
            uint start = before + subgroupExclusiveAdd(count);
            before += subgroupAdd(count);
            if (index < SIZE_CLASSES)
                class_cursors[index] = start;
            if (index == SIZE_CLASSES - 1) {
                args.control.it.report.entry_count = total;
                args.control.it.report.longest_list = longest_list;
                args.control.it.batches = work_for(fits ? batch_count : 0);
                args.control.it.sorts[0] = work_for(fits ? start : 0);
            }
        }
    }
    barrier();

    for (uint tile = begin; tile < end; tile++) {
        uint count = args.tile_counts.at[tile], row = tile / args.tiles_wide;
        args.tile_counts.at[tile] = first_entry;
        args.tiles.at[atomicAdd(class_cursors[size_class(count)], 1)] =
            uvec4(pack_tile(uvec2(tile - row * args.tiles_wide, row)), first_entry, fits ? count : 0, 0);
        first_entry += count;
    }
}
