#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup sorts one segment in shared memory, and notes which blocks each splat reaches. A
// coarse histogram tells roughly where each key belongs, however depths cluster; keys are dealt
// into bins by that guess, and then ranked within their bin of a few.

#include "shaders/lib/prelude.glsl"

#define ARGS order_args
#include "shaders/raster/common.glsl"
#include "shaders/raster/items.glsl"

layout(local_size_x_id = 3) in;

#include "shaders/lib/scan.glsl"
#include "shaders/raster/ellipse.glsl"
#include "shaders/raster/record.glsl"
#include "shaders/raster/segment.glsl"

const uint KEYS = SORT_CAPACITY / THREADS;
const uint COARSE_BINS = THREADS - 1;
// A bin may hold every key. Several to a loop pass keeps that within lavapipe's budget.
const uint RANK_STRIDE = ON_CPU ? 4 : 1;

shared uint coarse[COARSE_BINS + 1];
shared uint fine[SORT_CAPACITY + 1];
shared uint64_t dealt[SORT_CAPACITY];

#define FOR_EACH_KEY(body) \
    FOR_HELD((s.count + THREADS - 1) / THREADS, KEYS, uint index = k * THREADS + thread; if (index < s.count) { body; })

// Never falls as the key rises.
uint fine_bin(float position)
{
    uint bin = uint(position);
    uint start = coarse[bin], size = coarse[bin + 1] - start;
    precise float within = (position - float(bin)) * float(size);
    return start + min(uint(within), size - 1);
}

uint rank_of(uint64_t key, uint bin)
{
    uint start = fine[bin], end = fine[bin + 1];
    uint rank = start;
    [[dont_unroll]] for (uint other = start; other < end; other += RANK_STRIDE)
        [[unroll]] for (uint i = 0; i < RANK_STRIDE; i++)
            if (i == 0 || other + i < end)
                rank += dealt[other + i] < key ? 1 : 0;
    return rank;
}

// Takes the sorted ids from `fine`. As a loop of its own it needs few registers, and so enough
// workgroups run side by side to hide the wait for records.
void write_entries(Segment s, uint thread)
{
    vec2 corner = vec2(tile_corner(unpack_tile(s.tile)));
    Ellipse next = load_record(fine[min(thread, s.count - 1)]).ellipse;
    [[dont_unroll]] for (uint index = thread; index < s.count; index += THREADS) {
        Ellipse e = next;
        if (index + THREADS < s.count)
            next = load_record(fine[index + THREADS]).ellipse;
        uint blocks = cells_reached(e, corner, 0.25 * args.region.tile_side, 0.0);
        args.entries.at[s.first + index] = packUint2x32(uvec2(fine[index], blocks));
    }
}

void main()
{
    if (IS_PAST(args.control.it.sorts[args.round].count))
        return;
    uint item = own_item_of(args.control.it.sorts[args.round].count);
    Segment s = segment_from(args.segments.at[item]);
    uint thread = thread_index();
    uvec2 keys[KEYS];
    Pairs own = Pairs(uint64_t(keys_of(s)) + 8 * uint64_t(s.first + thread));
    FOR_EACH_KEY(keys[k] = unpackUint2x32(own.at[k * THREADS]));
    FOR_EACH_KEY(fine[index + 1] = 0);
    coarse[thread] = 0;
    fine[0] = 0;
    reset_key_bounds(thread);
    barrier();

    uvec2 low = uvec2(~0u), high = uvec2(0);
    FOR_EACH_KEY(low = min(low, keys[k]); high = max(high, keys[k]));
    KeyRange range = key_range(low, high, COARSE_BINS);
    float positions[KEYS];
    FOR_EACH_KEY(positions[k] = key_position(range, keys[k]); atomicAdd(coarse[uint(positions[k])], 1));
    barrier();
    uint total;
    coarse[thread] = workgroup_sum_before(coarse[thread], total);
    barrier();

    uint places[KEYS]; // bin:16, arrival in it:16
    FOR_EACH_KEY(uint bin = fine_bin(positions[k]);
                 places[k] = bin | atomicAdd(fine[bin], 1) << 16);
    barrier();
    COUNTS_TO_STARTS(fine, s.count);
    barrier();
    FOR_EACH_KEY(dealt[fine[places[k] & 0xffff] + (places[k] >> 16)] = packUint2x32(keys[k]));
    barrier();

    FOR_EACH_KEY(places[k] = rank_of(packUint2x32(keys[k]), places[k] & 0xffff));
    barrier();
    FOR_EACH_KEY(fine[places[k]] = keys[k].x);
    barrier();
    write_entries(s, thread);
}
