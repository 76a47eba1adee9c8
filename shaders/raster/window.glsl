// A chunk's splats crowd onto a few tiles, so counting them in device memory would queue on the
// same few words. A workgroup counts the 16x16 tiles round the chunk in shared memory, one to a
// thread, and touches each tile's word once.

const uint WINDOW_SIDE = 16;

shared uint window_counts[WINDOW_SIDE * WINDOW_SIDE];

// Removes one tile from the mask of a piece's third word, and returns it.
uvec2 take_tile(inout uint placement)
{
    uint bit = findMSB(placement);
    placement ^= 1u << bit;
    return unpack_tile(placement) + uvec2(bit & 3, bit >> 2 & 3);
}

bool has_tiles(uint placement)
{
    return placement > 0xffff;
}

bool in_window(uvec2 tile, uvec2 window, out uint slot)
{
    uvec2 offset = tile - window;
    slot = offset.y * WINDOW_SIDE + offset.x;
    return (offset.x | offset.y) < WINDOW_SIDE;
}

// Adds this thread's slot to its tile's word, and returns what the word held.
uint flush_window(uvec2 window, uint slot)
{
    uint count = window_counts[slot];
    uvec2 tile = window + uvec2(slot % WINDOW_SIDE, slot / WINDOW_SIDE);
    return count == 0 ? 0 : atomicAdd(args.tile_counts.at[tile_number(tile)], count);
}
