#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup takes one batch, and enters each coarse entry in the lists of its tiles, in any order.

#include "shaders/lib/prelude.glsl"

#define ARGS bin_args
#include "shaders/raster/common.glsl"
#include "shaders/raster/items.glsl"

layout(local_size_x = CHUNK_SPLATS) in;

#include "shaders/raster/window.glsl"

// NVIDIA's compiler merges the lanes' additions of a constant, and then waits for each result in turn.
// For a mask with a tile left, this is a 1 that it cannot see through.
uint hidden_one(uint mask)
{
    return ON_CPU ? 1 : mask >> findMSB(mask);
}

void main()
{
    if (IS_PAST(args.control.it.batches.count))
        return;
    uint batch = own_item_of(args.control.it.batches.count), thread = gl_LocalInvocationIndex;
    uvec2 header = args.batch_headers.at[batch];
    uvec2 window = unpack_tile(header.y);
    Words own = Words(uint64_t(args.batches) + 4 * uint64_t(batch * BATCH_WORDS + thread));
    uvec3 coarse = uvec3(own.at[0], own.at[CHUNK_SPLATS], own.at[2 * CHUNK_SPLATS]);
    coarse.z = thread < header.x ? coarse.z : 0;
    window_counts[thread] = 0;
    barrier();

    count_tiles(coarse.z, window, false, args.tile_cursors);
    barrier();
    window_counts[thread] = flush_window(args.tile_cursors, window, thread);
    barrier();

    uint64_t key = packUint2x32(coarse.xy);
    uint mask = coarse.z >> 16, slot;
    if (in_window(coarse.z, window, slot)) {
        while (mask != 0) {
            uint one = hidden_one(mask);
            args.entries.at[atomicAdd(window_counts[slot + take_tile(mask, WINDOW_SIDE)], one)] = key;
        }
    } else {
        // Several atomics are on their way at once: a large splat would else wait for each in turn.
        const uint AT_ONCE = ON_CPU ? 1 : 8;
        uint first = tile_number(unpack_tile(coarse.z));
        while (mask != 0) {
            uint count = bitCount(mask), entries[AT_ONCE];
            [[unroll]] for (uint i = 0; i < AT_ONCE; i++)
                if (i < count) {
                    uint one = hidden_one(mask);
                    entries[i] = atomicAdd(args.tile_cursors.at[first + take_tile(mask, args.region.tiles_wide)], one);
                }
            [[unroll]] for (uint i = 0; i < AT_ONCE; i++)
                if (i < count)
                    args.entries.at[entries[i]] = key;
        }
    }
}
