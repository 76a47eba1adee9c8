#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup cuts one stretch that is too long to sort into parts, by depth. A part that is still
// too long waits for the next round, where its narrower range parts it further.

#include "shaders/lib/prelude.glsl"

#include "shaders/raster/common.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/scan.glsl"
#include "shaders/raster/stretch.glsl"

const uint BINS = 2048;
// Loads in flight for each thread. It also divides what loops take from lavapipe's budget.
const uint UNROLL = ON_CPU ? 8 : 4;

shared uint bin_starts[BINS + 1];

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

// Bins that start within one SORT_PART_STEP make a part; one that would overfill it stands alone.
bool starts_part(uint bin)
{
    uint before = bin_starts[bin - 1], start = bin_starts[bin], end = bin_starts[bin + 1];
    return before / SORT_PART_STEP != start / SORT_PART_STEP ||
           end > start / SORT_PART_STEP * SORT_PART_STEP + SORT_CAPACITY;
}

// Finds the last bin that joins this one, by bisection.
uint part_end(uint bin)
{
    uint step_start = bin_starts[bin] / SORT_PART_STEP * SORT_PART_STEP;
    uint last = bin;
    [[unroll]] for (uint stride = BINS / 2; stride > 0; stride /= 2) {
        uint other = min(last + stride, BINS - 1);
        bool joins = bin_starts[other] < step_start + SORT_PART_STEP &&
                     bin_starts[other + 1] <= step_start + SORT_CAPACITY;
        last = joins ? other : last;
    }
    return bin_starts[last + 1];
}

void hand_on(Stretch whole, uint start, uint end)
{
    uvec4 part = uvec4(whole.tile, whole.first + start, end - start, whole.in_spare ^ 1);
    uint slot;
    if (part.z > SORT_CAPACITY) {
        EXTEND_WORK(args.control.it.splits[args.round + 1], 1, slot);
        args.next_stretches.at[slot] = part;
    } else if (part.z > 0) {
        EXTEND_WORK(args.control.it.sorts, 1, slot);
        args.short_stretches.at[slot] = part;
    }
}

void main()
{
    if (gl_WorkGroupID.y > 0 && folded_group_index() >= args.control.it.splits[args.round].count)
        return;
    Stretch s = stretch_from(args.stretches.at[folded_group_index()]);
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

    uint leaders = 0; // a bit for each of this thread's bins
    for (uint i = 0; i < BINS / THREADS; i++) {
        uint bin = i * THREADS + thread;
        leaders |= bin == 0 || starts_part(max(bin, 1)) ? 1u << i : 0;
    }
    for (; leaders != 0; leaders &= leaders - 1) {
        uint bin = findLSB(leaders) * THREADS + thread;
        hand_on(s, bin_starts[bin], part_end(bin));
    }
    barrier();
    FOR_EACH_KEY(parted.at[s.first + atomicAdd(bin_starts[uint(key_position(range, key))], 1)] = loaded[u]);
}
