#version 460
#extension GL_GOOGLE_include_directive : require
// One workgroup gives each tile its place among the entries, and orders the tiles longest list
// first, so that no slow one starts last. If a list would overflow, all are left empty. It leaves
// projection's counters at zero for the next region. Its code runs once, from a cold cache, so its
// loops are not unrolled.

#include "shaders/lib/prelude.glsl"

#define ARGS plan_args
#include "shaders/raster/common.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/scan.glsl"

const uint THREADS = gl_WorkGroupSize.x;
// Two to a doubling. The first classes are too long to sort, and the last holds the empty tiles.
const uint SIZE_CLASSES = 32;
const uint LONG_CLASSES = 12;
// Past any capacity. Sums stop here, and a coarser sum tells whether the workgroup's total wrapped.
const uint TOO_MANY = 1u << 30;

shared uint class_starts[SIZE_CLASSES];
shared uint class_cursors[SIZE_CLASSES]; // these first count its tiles
shared uint longest_list;
shared uint coarse_total;

uint size_class(uint count)
{
    int half_octaves_over = (floatBitsToInt(float(count - 1)) >> 22) - (floatBitsToInt(float(SORT_CAPACITY)) >> 22);
    if (ON_CPU) // whose threads each take one run of the tiles, so the long ones must stay spread
        half_octaves_over = clamp(half_octaves_over, -1, 0);
    return count == 0 ? SIZE_CLASSES - 1
                      : uint(clamp(int(LONG_CLASSES) - 1 - half_octaves_over, 0, int(SIZE_CLASSES) - 2));
}

void sum_classes()
{
    uint before = 0;
    [[unroll]] for (uint first = 0; first < SIZE_CLASSES; first += LANES) {
        uint index = first + gl_SubgroupInvocationID;
        uint count = index < SIZE_CLASSES ? class_cursors[index] : 0;
        uint start = before + subgroup_sum_through(count) - count;
        before += subgroupAdd(count);
        if (index < SIZE_CLASSES)
            class_starts[index] = class_cursors[index] = start;
    }
}

void announce(uint thread, uint batch_count, uint entry_count, bool fits)
{
    uint long_tiles = class_starts[LONG_CLASSES], drawn_tiles = class_starts[SIZE_CLASSES - 1];
    if (thread <= SPLIT_ROUND_LIMIT)
        args.control.it.splits[thread] = work_for(fits && thread == 0 ? long_tiles : 0);
    if (thread == 0) {
        args.control.it.report = raster_report(batch_count, entry_count, longest_list, 0);
        args.control.it.batches = work_for(fits ? batch_count : 0);
        args.control.it.sorts[0] = work_for(fits ? drawn_tiles - long_tiles : 0);
        args.control.it.sorts[1] = work_for(0);
        if (ON_CPU)
            args.control.it.drawn_blocks = work_count(fits ? drawn_tiles : 0, TILE_BLOCKS, 1, 0);
        args.control.it.chunks = work_for(0);
        args.control.it.batches_taken = 0;
    }
}

void place_tile(uint tile, uint count, uint first_entry, bool fits)
{
    uint row = tile / args.region.tiles_wide, size = size_class(count);
    uint place = atomicAdd(class_cursors[size], 1);
    uvec4 list = uvec4(pack_tile(uvec2(tile - row * args.region.tiles_wide, row)), first_entry, fits ? count : 0, 0);
    args.tiles.at[place] = list;
    if (size >= LONG_CLASSES && count > 0)
        args.short_lists.at[place - class_starts[LONG_CLASSES]] = list;
    args.tile_cursors.at[tile] = first_entry;
    args.tile_counts.at[tile] = 0;
}

void main()
{
    uint thread = thread_index(), tile_count = args.region.tiles_wide * args.region.tiles_high;
    uint share = (tile_count + THREADS - 1) / THREADS;
    uint begin = min(thread * share, tile_count), end = min(begin + share, tile_count);
    uint batch_count = args.control.it.batches_taken;
    if (thread < SIZE_CLASSES)
        class_cursors[thread] = 0;
    if (thread == 0)
        longest_list = coarse_total = 0;
    barrier();

    uint sum = 0, longest = 0;
    [[dont_unroll]] for (uint tile = begin; tile < end; tile++) {
        uint count = args.tile_counts.at[tile];
        atomicAdd(class_cursors[size_class(count)], 1);
        sum = min(sum + count, TOO_MANY);
        longest = max(longest, count);
    }
    atomicMax(longest_list, longest);
    atomicAdd(coarse_total, sum / THREADS);
    uint total;
    uint first_entry = workgroup_sum_before(sum, total);
    if (coarse_total >= TOO_MANY / THREADS)
        total = TOO_MANY;
    if (gl_SubgroupID == 0)
        sum_classes();
    barrier();

    bool fits = total <= args.entry_limit && batch_count <= args.batch_limit;
    announce(thread, batch_count, total, fits);
    [[dont_unroll]] for (uint tile = begin; tile < end; tile++) {
        uint count = args.tile_counts.at[tile];
        place_tile(tile, count, first_entry, fits);
        first_entry += count;
    }
}
