#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup takes one batch, and enters each piece in the lists of its tiles, in any order.

#include "shaders/lib/prelude.glsl"

#include "shaders/raster/common.glsl"

layout(local_size_x = CHUNK_SPLATS) in;

#include "shaders/raster/window.glsl"

void main()
{
    uint batch = folded_group_index(), thread = gl_LocalInvocationIndex;
    if (batch >= args.control.it.batches.count)
        return;
    uvec2 header = args.batch_headers.at[batch];
    uvec2 window = unpack_tile(header.y);
    uvec3 piece = uvec3(0);
    if (thread < header.x) {
        [[unroll]] for (uint plane = 0; plane < 3; plane++)
            piece[plane] = args.batches.at[batch * BATCH_WORDS + plane * CHUNK_SPLATS + thread];
    }
    window_counts[thread] = 0;
    barrier();

    uint slot;
    for (uint placement = piece.z; has_tiles(placement);)
        if (in_window(take_tile(placement), window, slot))
            atomicAdd(window_counts[slot], 1);
    barrier();
    window_counts[thread] = flush_window(window, thread);
    barrier();

    for (uint placement = piece.z; has_tiles(placement);) {
        uvec2 tile = take_tile(placement);
        uint entry = in_window(tile, window, slot) ? atomicAdd(window_counts[slot], 1)
                                                   : atomicAdd(args.tile_counts.at[tile_number(tile)], 1);
        args.entries.at[entry] = packUint2x32(piece.xy);
    }
}
