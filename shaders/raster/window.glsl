// A chunk's splats crowd onto a few tiles, so counting them in device memory would queue on the
// same few words. A workgroup counts the 16x16 tiles round the chunk in shared memory, one to a
// thread, and touches each tile's word once.

const uint WINDOW_SIDE = 16;

shared uint window_counts[WINDOW_SIDE * WINDOW_SIDE];

uvec2 window_round(uvec2 tile)
{
    const uint BEFORE = (WINDOW_SIDE - 4) / 2;
    return max(tile, BEFORE) - BEFORE;
}

// A coarse entry is counted in the window only if all its 4x4 tiles are in it. Gives its first one's slot.
bool in_window(uint placement, uvec2 window, out uint slot)
{
    uvec2 offset = unpack_tile(placement) - window;
    slot = offset.y * WINDOW_SIDE + offset.x;
    return max(offset.x, offset.y) <= WINDOW_SIDE - 4;
}

// Removes one tile from the mask. Returns how far it is from the first, in rows `stride` long.
uint take_tile(inout uint mask, uint stride)
{
    uint bit = findMSB(mask);
    mask ^= 1u << bit;
    return bit + bit / 4 * (stride - 4);
}

void count_tiles(uint placement, uvec2 window, bool also_outside, Words outside_counts)
{
    uint mask = placement >> 16, slot;
    if (in_window(placement, window, slot)) {
        while (mask != 0)
            atomicAdd(window_counts[slot + take_tile(mask, WINDOW_SIDE)], 1);
    } else if (also_outside) {
        uint first = tile_number(unpack_tile(placement));
        while (mask != 0)
            atomicAdd(outside_counts.at[first + take_tile(mask, args.region.tiles_wide)], 1);
    }
}

// Adds this thread's slot to its tile's word, and returns what the word held.
uint flush_window(Words tiles, uvec2 window, uint slot)
{
    uint count = window_counts[slot];
    uvec2 tile = window + uvec2(slot % WINDOW_SIDE, slot / WINDOW_SIDE);
    return count == 0 ? 0 : atomicAdd(tiles.at[tile_number(tile)], count);
}
