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
// Keys that one pass of ranking looks at. A bin may hold them all, within lavapipe's budget.
const uint RANK_STRIDE = 4;

// These first count the keys of each bin, and then hold its span.
shared uint coarse[THREADS];
shared uint fine[SORT_CAPACITY];
shared uint64_t dealt[SORT_CAPACITY + RANK_STRIDE];

// Counts `k` through the items that a thread holds in an array. A GPU goes on to the array's `size`,
// unrolled, which keeps it in registers; a CPU device would run the idle passes, and compile slowly.
#define FOR_HELD(needed, size, body)                            \
    if (ON_CPU) {                                               \
        [[dont_unroll]] for (uint k = 0; k < (needed); k++) {   \
            body;                                               \
        }                                                       \
    } else {                                                    \
        [[unroll]] for (uint k = 0; k < (size); k++) {          \
            body;                                               \
        }                                                       \
    }

#define FOR_EACH_KEY(body) \
    FOR_HELD((s.count + THREADS - 1) / THREADS, KEYS, uint index = k * THREADS + thread; if (index < s.count) { body; })

uint pack_span(uint start, uint end)
{
    return start | (end - start) << 16;
}

// Gives the start and the size.
uvec2 unpack_span(uint word)
{
    return uvec2(word & 0xffff, word >> 16);
}

// Never falls as the key rises.
uint fine_bin(float position)
{
    uint bin = uint(position);
    uvec2 span = unpack_span(coarse[bin]);
    precise float within = (position - float(bin)) * float(span.y);
    return span.x + min(uint(within), span.y - 1);
}

// It may look past the bin's end, where all keys are greater.
uint rank_of(uint64_t key, uvec2 span)
{
    uint rank = span.x;
    [[dont_unroll]] for (uint other = span.x; other < span.x + span.y; other += RANK_STRIDE)
        [[unroll]] for (uint i = 0; i < RANK_STRIDE; i++)
            rank += dealt[other + i] < key ? 1 : 0;
    return rank;
}

// Takes the keys as they were dealt, so that neighbouring lanes read and write side by side.
void write_entries(Segment s, uint thread)
{
    vec2 corner = vec2(tile_corner(unpack_tile(s.tile)));
    [[dont_unroll]] for (uint index = thread; index < s.count; index += THREADS) {
        uint64_t key = dealt[index];
        uint id = uint(key);
        Ellipse e = load_record(id).ellipse;
        uint rank = rank_of(key, unpack_span(fine[index]));
        uint blocks = cells_reached(e, corner, 0.25 * args.region.tile_side, 0.0);
        args.entries.at[s.first + rank] = packUint2x32(uvec2(id, blocks));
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
    [[unroll]] for (uint i = 0; i < KEYS; i++)
        fine[thread * KEYS + i] = 0;
    coarse[thread] = 0;
    if (thread < RANK_STRIDE)
        dealt[s.count + thread] = ~0ul;
    reset_key_bounds(thread);
    barrier();

    uvec2 low = uvec2(~0u), high = uvec2(0);
    FOR_EACH_KEY(low = min(low, keys[k]); high = max(high, keys[k]));
    KeyRange range = key_range(low, high, THREADS);
    float positions[KEYS];
    FOR_EACH_KEY(positions[k] = key_position(range, keys[k]); atomicAdd(coarse[uint(positions[k])], 1));
    barrier();
    FOR_EACH_BIN(coarse, 1, coarse[bin] = pack_span(start, end));
    barrier();

    uint bins[KEYS], arrivals[KEYS], spans[KEYS];
    FOR_EACH_KEY(bins[k] = fine_bin(positions[k]); arrivals[k] = atomicAdd(fine[bins[k]], 1));
    barrier();
    FOR_EACH_BIN(fine, KEYS, fine[bin] = pack_span(start, end));
    barrier();
    FOR_EACH_KEY(spans[k] = fine[bins[k]]);
    barrier();
    // From here on, `fine` holds the span of the bin that each dealt key is in.
    FOR_EACH_KEY(uint place = unpack_span(spans[k]).x + arrivals[k];
                 dealt[place] = packUint2x32(keys[k]);
                 fine[place] = spans[k]);
    barrier();
    write_entries(s, thread);
}
