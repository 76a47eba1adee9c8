#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup cuts one segment that is too long to sort into parts, by depth. A part that is still
// too long waits for the next round, where its narrower range parts it further.

#include "shaders/lib/prelude.glsl"

#define ARGS order_args
#include "shaders/raster/common.glsl"
#include "shaders/raster/items.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/scan.glsl"
#include "shaders/raster/segment.glsl"

// A round narrows the range by this much, and keys have 57 bits.
const uint BINS = ON_CPU ? 512 : 2048;
// Loads in flight for each thread. It also divides what loops take from lavapipe's budget.
const uint UNROLL = ON_CPU ? 8 : 4;

shared uint bin_starts[BINS + 1];
shared uint bin_parts[BINS + 1];   // counting only parts that hold a bin
shared uint part_starts[BINS + 1];

#define FOR_EACH_KEY(body)                                                       \
    for (uint next = thread; next < s.count; next += UNROLL * THREADS) {         \
        uint64_t loaded[UNROLL];                                                 \
        [[unroll]] for (uint u = 0; u < UNROLL; u++)                             \
            loaded[u] = keys.at[s.first + min(next + u * THREADS, s.count - 1)]; \
        [[unroll]] for (uint u = 0; u < UNROLL; u++)                             \
            if (next + u * THREADS < s.count) {                                  \
                uvec2 key = unpackUint2x32(loaded[u]);                           \
                body;                                                            \
            }                                                                    \
    }

// Bins that start within one SORT_PART_STEP make a part, but one that would overfill it stands alone.
// This number rises from each part to the next.
uint part_of(uint bin)
{
    uint step = bin_starts[bin] / SORT_PART_STEP;
    return 2 * step + (bin_starts[bin + 1] > step * SORT_PART_STEP + SORT_CAPACITY ? 1 : 0);
}

void hand_on(Segment whole, uint start, uint end)
{
    uvec4 part = uvec4(whole.tile, whole.first + start, end - start, whole.in_spare ^ 1);
    uint slot;
    if (part.z > SORT_CAPACITY) {
        EXTEND_WORK(args.control.it.splits[args.round + 1], 1, slot);
        args.long_parts.at[slot] = part;
    } else if (part.z > 0) {
        EXTEND_WORK(args.control.it.sorts[1], 1, slot);
        args.short_parts.at[slot] = part;
    }
}

void main()
{
    if (IS_PAST(args.control.it.splits[args.round].count))
        return;
    Segment s = segment_from(args.segments.at[own_item_of(args.control.it.splits[args.round].count)]);
    Pairs keys = keys_of(s), parted = s.in_spare != 0 ? args.entries : args.spare_entries;
    uint thread = thread_index();
    for (uint i = thread; i <= BINS; i += THREADS)
        bin_starts[i] = 0;
    reset_key_bounds(thread);
    barrier();

    uvec2 low = uvec2(~0u), high = uvec2(0);
    FOR_EACH_KEY(low = min(low, key); high = max(high, key));
    KeyRange range = key_range(low, high, BINS);
    FOR_EACH_KEY(atomicAdd(bin_starts[uint(key_position(range, key))], 1));
    barrier();
    COUNTS_TO_STARTS(bin_starts, BINS);
    barrier();

    for (uint bin = thread; bin <= BINS; bin += THREADS)
        bin_parts[bin] = bin + 1 == BINS || bin < BINS && part_of(bin) != part_of(min(bin + 1, BINS - 1)) ? 1 : 0;
    barrier();
    COUNTS_TO_STARTS(bin_parts, BINS);
    barrier();
    for (uint bin = thread; bin <= BINS; bin += THREADS)
        if (bin == 0 || bin_parts[bin] != bin_parts[bin - 1])
            part_starts[bin_parts[bin]] = bin_starts[bin];
    barrier();
    for (uint part = thread; part < bin_parts[BINS]; part += THREADS)
        hand_on(s, part_starts[part], part_starts[part + 1]);
    barrier();
    // One cursor for each part, not each bin, so that neighbouring lanes write side by side.
    FOR_EACH_KEY(parted.at[s.first + atomicAdd(part_starts[bin_parts[uint(key_position(range, key))]], 1)] = loaded[u]);
}
