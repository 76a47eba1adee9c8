// Cuts a chunk's splats into coarse entries, stores those in batches, and counts them on each tile.
// A small splat is one coarse entry that takes its whole box. Large ones are tested tile by tile,
// and any thread may cut any of them, so that a huge one does not hold up the workgroup.

// In samples. Tiles take in a little more than their blocks will, so that rounding, which differs
// with a region's corner, never decides what is drawn.
const float TILE_MARGIN = 0.25;

struct TileBox {
    uvec2 first, size;
};

struct CoarseCounts {
    bool is_small, is_large;
    uint small_before, large_before; // coarse entries of either kind, of the threads before this one
    uint small_total, total;
};

shared uint large_starts[CHUNK_SPLATS];
shared vec4 large_ellipses[CHUNK_SPLATS];
shared uvec4 large_details[CHUNK_SPLATS]; // c, peak, depth, first and last tile
shared uint first_batch;
shared uint middle_tile; // of some splat, for the window

// Returns false if the ellipse misses the region.
bool tiles_covered(Ellipse e, out TileBox box)
{
    float per_tile = 1.0 / args.region.tile_side;
    vec2 extent = (ellipse_extent(e) + (TILE_MARGIN - 0.5)) * per_tile;
    vec2 centre = e.centre * per_tile - vec2(args.region.first_tile_x, args.region.first_tile_y);
    vec2 first = max(centre - abs(extent), 0.0);
    vec2 last = min(centre + abs(extent), vec2(args.region.tiles_wide, args.region.tiles_high) - 0.001);
    box = TileBox(uvec2(first), uvec2(last) - uvec2(first) + 1);
    bool is_finite = abs(centre.x) + abs(centre.y) + extent.x + extent.y < 1e30;
    return e.peak > LOG2_LEAST_ALPHA && is_finite && all(lessThanEqual(first, last));
}

// Holds a barrier.
CoarseCounts count_coarse(bool shows, TileBox box)
{
    const uint SMALL_BITS = 9;
    bool is_small = shows && box.size.x * box.size.y <= 4, is_large = shows && !is_small;
    uvec2 each_way = (box.size + 3) / 4;
    uint total;
    uint before = workgroup_sum_before(is_large ? each_way.x * each_way.y << SMALL_BITS : uint(is_small), total);
    uint small_total = total % (1 << SMALL_BITS);
    return CoarseCounts(is_small, is_large, before % (1 << SMALL_BITS), before >> SMALL_BITS, small_total,
                  small_total + (total >> SMALL_BITS));
}

// A barrier must come between this and emit_coarse().
void offer_coarse(CoarseCounts p, Ellipse e, float depth, TileBox box)
{
    uint thread = thread_index();
    window_counts[thread] = 0;
    large_starts[thread] = p.large_before;
    if (p.is_large) {
        large_ellipses[thread] = vec4(e.centre, e.a, e.b);
        large_details[thread] = uvec4(floatBitsToUint(vec3(e.c, e.peak, depth)),
                                      pack_tile(box.first) | pack_tile(box.first + box.size - 1) << 16);
    }
    if (p.small_total > 0 ? p.is_small && p.small_before == p.small_total / 2 : p.is_large && p.large_before == 0)
        middle_tile = pack_tile(box.first);
}

uint mask_of_box(uvec2 size)
{
    return ((1u << size.x) - 1) * (0x1111u >> 16 - 4 * size.y);
}

uint owner_of(uint coarse)
{
    uint owner = 0;
    [[unroll]] for (uint step = CHUNK_SPLATS / 2; step > 0; step /= 2)
        owner += large_starts[owner + step] <= coarse ? step : 0;
    return owner;
}

// Gives the coarse entry's id, depth and placement.
uvec3 cut_large(uint coarse, uint first_id)
{
    uint owner = owner_of(coarse);
    vec4 shape = large_ellipses[owner];
    uvec4 details = large_details[owner];
    Ellipse e = Ellipse(shape.xy, shape.z, shape.w, uintBitsToFloat(details.x), uintBitsToFloat(details.y));
    uvec2 first = unpack_tile(details.w), last = unpack_tile(details.w >> 16);
    uint number = coarse - large_starts[owner], wide = (last.x - first.x) / 4 + 1;
    uint row = uint((number + 0.5) / wide); // exact at these sizes, and cheaper than dividing integers
    uvec2 corner = first + 4 * uvec2(number - row * wide, row);
    uint mask = cells_reached(e, vec2(tile_corner(corner)), args.region.tile_side, TILE_MARGIN) &
                mask_of_box(min(last - corner + 1, 4u));
    return uvec3(first_id + owner, details.z, pack_tile(corner) | mask << 16);
}

void emit(uvec3 words, uint coarse, uint total, uvec2 window)
{
    uint batch = first_batch + coarse / CHUNK_SPLATS, slot = coarse % CHUNK_SPLATS;
    Words own = Words(uint64_t(args.batches) + 4 * uint64_t(batch * BATCH_WORDS + slot));
    [[unroll]] for (uint plane = 0; plane < 3; plane++)
        own.at[plane * CHUNK_SPLATS] = words[plane];
    if (slot == 0)
        args.batch_headers.at[batch] = uvec2(min(total - coarse, CHUNK_SPLATS), pack_tile(window));
    count_tiles(words.z, window, true, args.tile_counts);
}

// Holds a barrier.
void emit_coarse(CoarseCounts p, uint first_id, float depth, TileBox box)
{
    uint thread = thread_index();
    uvec2 window = window_round(unpack_tile(middle_tile));
    if (p.is_small)
        emit(uvec3(first_id + thread, floatBitsToUint(depth), pack_tile(box.first) | mask_of_box(box.size) << 16),
             p.small_before, p.total, window);
    for (uint coarse = thread; coarse < p.total - p.small_total; coarse += CHUNK_SPLATS)
        emit(cut_large(coarse, first_id), p.small_total + coarse, p.total, window);
    barrier();
    flush_window(args.tile_counts, window, thread);
}
