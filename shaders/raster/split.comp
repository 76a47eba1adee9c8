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

// A round narrows the range by this much, and keys have 57 bits. One more may go by on a list that
// would make more parts than this.
const uint BINS = ON_CPU ? 512 : 2048;
// Loads in flight for each thread. It also divides what loops take from lavapipe's budget.
const uint UNROLL = ON_CPU ? 8 : 4;

shared uint bins[BINS]; // first the count of its keys, then its part
shared uint part_starts[BINS + 1];
shared uint part_cursors[BINS];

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

// Each step of the segment has two parts. The bins that start within it make the first, but one that
// would overfill that stands alone as the second. The bin that ends a step marks its cuts.
uint enter_bin(uint start, uint end, uint doublings)
{
    uint first = (start >> doublings) / SORT_PART_STEP, last = (end >> doublings) / SORT_PART_STEP;
    bool is_alone = end > (first * SORT_PART_STEP + SORT_CAPACITY) << doublings;
    for (uint part = 2 * first + 1; part <= 2 * last; part++)
        part_starts[part] = part_cursors[part] = part == 2 * first + 1 && is_alone ? start : end;
    return 2 * first + (is_alone ? 1 : 0);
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
    uint doublings = findMSB(s.count / (SORT_PART_STEP * BINS / 2)) + 1; // of the step
    uint parts = (s.count >> doublings) / SORT_PART_STEP * 2 + 1;
    [[unroll]] for (uint i = 0; i < BINS / THREADS; i++)
        bins[i * THREADS + thread] = 0;
    if (thread == 0) {
        part_starts[0] = part_cursors[0] = 0;
        part_starts[parts] = s.count;
    }
    reset_key_bounds(thread);
    barrier();

    uvec2 low = uvec2(~0u), high = uvec2(0);
    FOR_EACH_KEY(low = min(low, key); high = max(high, key));
    KeyRange range = key_range(low, high, BINS);
    FOR_EACH_KEY(atomicAdd(bins[uint(key_position(range, key))], 1));
    barrier();
    FOR_EACH_BIN(bins, BINS / THREADS, if (end > start) bins[bin] = enter_bin(start, end, doublings));
    barrier();

    for (uint part = thread; part < parts; part += THREADS)
        hand_on(s, part_starts[part], part_starts[part + 1]);
    // One cursor for each part, not each bin, so that neighbouring lanes write side by side.
    FOR_EACH_KEY(parted.at[s.first + atomicAdd(part_cursors[bins[uint(key_position(range, key))]], 1)] = loaded[u]);
}
