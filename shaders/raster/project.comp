#version 460
#extension GL_GOOGLE_include_directive : require
// A workgroup takes one chunk: it writes the record of each splat that shows, cuts the splats into
// pieces, and counts the pieces on each tile.

#include "shaders/lib/prelude.glsl"

#include "shaders/raster/common.glsl"

layout(local_size_x = CHUNK_SPLATS) in;

#define LIGHTING_FEATURES ((VARIANT & RASTER_FULL_LIGHTING) != 0 ? args.lighting.features : 0u)

#include "shaders/lib/display.glsl"
#include "shaders/lib/harmonics.glsl"
#include "shaders/lib/lighting.glsl"
#include "shaders/lib/scan.glsl"
#include "shaders/raster/ellipse.glsl"
#include "shaders/raster/geometry.glsl"
#include "shaders/raster/payload.glsl"
#include "shaders/raster/payload_shadow.glsl"
#include "shaders/raster/payload_surface.glsl"
#include "shaders/raster/surfel.glsl"
#include "shaders/raster/window.glsl"

// In samples. Tiles take in a little more than their blocks will, so that rounding, which differs
// with a region's corner, never decides what is drawn.
const float TILE_MARGIN = 0.25;

// Any thread may cut any splat, so that a huge one does not hold up the workgroup.
shared uint first_pieces[CHUNK_SPLATS];
shared vec4 cut_ellipses[CHUNK_SPLATS];
shared uvec4 cut_details[CHUNK_SPLATS]; // c, peak, depth, first and last tile
shared uint first_batch;

Ellipse project(Seen s, out Surfel surfel)
{
    if (!SURFELS)
        return project_gaussian(s);
    vec3 x_row, y_row;
    screen_rows(s, s.position.xy / s.position.z, x_row, y_row);
    return project_surfel(to_screen(s.position), x_row.xy, y_row.xy,
                          transpose(s.axes)[2].xy / s.position.z, s.position.z, s.shape.opacity, surfel);
}

// The first and last tile of the ellipse's box. Returns false if it misses the region.
bool tiles_covered(Ellipse e, out uint box)
{
    vec2 extent = ellipse_extent(e) + (TILE_MARGIN - 0.5);
    vec2 centre = e.centre - vec2(tile_corner(uvec2(0)));
    vec2 last_tile = vec2(args.tiles_wide, args.tiles_high) - 1.0;
    vec2 first = max(floor((centre - extent) / TILE_SIDE), 0.0);
    vec2 last = min(floor((centre + extent) / TILE_SIDE), last_tile);
    box = pack_tile(uvec2(first)) | pack_tile(uvec2(last)) << 16;
    bool is_finite = abs(e.centre.x) + abs(e.centre.y) + extent.x + extent.y < 1e30;
    return e.peak > LOG2_LEAST_ALPHA && is_finite && all(lessThanEqual(first, last));
}

uvec2 pieces_each_way(uint box)
{
    return (unpack_tile(box >> 16) - unpack_tile(box)) / 4 + 1;
}

uvec2 payload_of(Seen s, Ellipse e, Surface surface)
{
    if (LAYER == LAYER_CAPTURED)
        return pack_color(splat_color(s.planes, s.index, args.view.sh_degree, normalize(s.from_eye)));
    if (LAYER == LAYER_SHADED)
        return pack_color(shade_surface(surface));
    if (LAYER == LAYER_SHADOW)
        return shadow_payload(s, e);
    store_extras(s.id, Extras(surface.normal, s.position.z, vec2(surface.roughness, surface.metallic)));
    return pack_color(surface.base_color);
}

uvec2 window_round(chunk c)
{
    vec3 middle = args.view.view_from_scene * from_eye(0.5 * (c.low + c.high));
    middle.z = max(middle.z, args.view.near);
    vec2 tile = (to_screen(middle) - vec2(tile_corner(uvec2(0)))) / TILE_SIDE;
    vec2 last = max(vec2(args.tiles_wide, args.tiles_high) - WINDOW_SIDE, 0.0);
    return uvec2(clamp(tile - 0.5 * (WINDOW_SIDE - 1), vec2(0.0), last));
}

uint owner_of(uint piece)
{
    uint owner = 0;
    [[unroll]] for (uint step = CHUNK_SPLATS / 2; step > 0; step /= 2)
        owner += first_pieces[owner + step] <= piece ? step : 0;
    return owner;
}

// Gives the piece's id, depth and placement.
uvec3 cut_piece(uint piece, uint first_id)
{
    uint owner = owner_of(piece);
    vec4 shape = cut_ellipses[owner];
    uvec4 details = cut_details[owner];
    Ellipse e = Ellipse(shape.xy, shape.z, shape.w, uintBitsToFloat(details.x), uintBitsToFloat(details.y));
    uint number = piece - first_pieces[owner], wide = pieces_each_way(details.w).x;
    uint row = uint((number + 0.5) / wide); // exact at these sizes, and cheaper than dividing integers
    uvec2 corner = unpack_tile(details.w) + 4 * uvec2(number - row * wide, row);
    uvec2 size = min(unpack_tile(details.w >> 16) - corner + 1, 4u);
    uint mask = cells_reached(e, vec2(tile_corner(corner)), TILE_SIDE, TILE_MARGIN, size.y) &
                ((1u << size.x) - 1) * 0x1111;
    return uvec3(first_id + owner, details.z, pack_tile(corner) | mask << 16);
}

void emit_piece(uvec3 words, uint piece, uint total, uvec2 window)
{
    uint batch = first_batch + piece / CHUNK_SPLATS, slot = piece % CHUNK_SPLATS;
    if (batch < args.batch_capacity) {
        [[unroll]] for (uint plane = 0; plane < 3; plane++)
            args.batches.at[batch * BATCH_WORDS + plane * CHUNK_SPLATS + slot] = words[plane];
        if (slot == 0)
            args.batch_headers.at[batch] = uvec2(min(total - piece, CHUNK_SPLATS), pack_tile(window));
    }
    for (uint placement = words.z; has_tiles(placement);) {
        uvec2 tile = take_tile(placement);
        uint window_slot;
        if (in_window(tile, window, window_slot))
            atomicAdd(window_counts[window_slot], 1);
        else
            atomicAdd(args.tile_counts.at[tile_number(tile)], 1);
    }
}

void main()
{
    uint chunk_index = folded_group_index();
    if (chunk_index >= args.view.chunk_count)
        return;
    chunk c = args.view.chunks.at[chunk_index];
    if (!chunk_may_show(c))
        return;

    uint thread = thread_index(), first_id = chunk_index * CHUNK_SPLATS;
    Seen s;
    Surfel surfel;
    Surface surface;
    uint box;
    bool shows = see_splat(c.planes, thread, first_id + thread, s);
    Ellipse e = project(s, surfel);
    shows = tiles_covered(e, box) && shows;
    if (shows && (LAYER == LAYER_SHADED || LAYER == LAYER_SURFACE))
        shows = splat_surface(s, surface);

    uint total;
    uvec2 pieces = pieces_each_way(box);
    first_pieces[thread] = workgroup_sum_before(shows ? pieces.x * pieces.y : 0, total);
    if (total == 0)
        return;
    window_counts[thread] = 0;
    uint reserved;
    if (thread == 0)
        reserved = atomicAdd(args.control.it.report.batch_count, (total + CHUNK_SPLATS - 1) / CHUNK_SPLATS);
    if (shows) {
        cut_ellipses[thread] = vec4(e.centre, e.a, e.b);
        cut_details[thread] = uvec4(floatBitsToUint(vec3(e.c, e.peak, s.position.z)), box);
        store_record(s.id, Record(e, payload_of(s, e, surface)));
        if (SURFELS)
            store_surfel(s.id, surfel);
    }
    if (thread == 0) // only now, so that the payload hides the atomic's latency
        first_batch = reserved;
    barrier();

    uvec2 window = window_round(c);
    for (uint piece = thread; piece < total; piece += CHUNK_SPLATS)
        emit_piece(cut_piece(piece, first_id), piece, total, window);
    barrier();
    flush_window(window, thread);
}
