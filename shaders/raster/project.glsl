// A workgroup takes one chunk: it writes the record of each splat that shows, cuts the splats into
// coarse entries, and counts those on each tile. First define layer_color(), of a Surface.

#define ARGS project_args
#include "shaders/raster/common.glsl"
#include "shaders/raster/items.glsl"

layout(local_size_x = CHUNK_SPLATS) in;

#define LINE_OF_SIGHT(position) \
    ((VARIANT & RASTER_ORTHOGRAPHIC) != 0 ? args.view.world_from_scene * args.view.forward : (position))
const uint POSSIBLE_FEATURES = ((VARIANT & RASTER_FULL_LIGHTING) != 0 ? FEATURE_LAMPS | FEATURE_MAP : 0) |
                               ((VARIANT & RASTER_SHADOWS) != 0 ? FEATURE_SHADOWS | FEATURE_MIRRORS | FEATURE_CAPTURED | FEATURE_MATTE : 0) |
                               (STAGED ? FEATURE_OBJECTS : 0);
#define LIGHTING_FEATURES (args.lighting.features & POSSIBLE_FEATURES)

#include "shaders/lib/display.glsl"
#include "shaders/lib/harmonics.glsl"
#include "shaders/lib/lighting.glsl"
#include "shaders/lib/scan.glsl"
#include "shaders/raster/ellipse.glsl"
#include "shaders/raster/record.glsl"
#include "shaders/raster/geometry.glsl"
#include "shaders/raster/payload.glsl"
#include "shaders/raster/payload_surface.glsl"
#include "shaders/raster/surfel.glsl"
#include "shaders/raster/window.glsl"

#include "shaders/raster/coarse_entries.glsl"

Ellipse project(Seen s, out Surfel surfel)
{
    if (!SURFELS)
        return project_gaussian(s);
    vec3 x_row, y_row;
    screen_rows(s, s.position.xy / s.position.z, x_row, y_row);
    return project_surfel(to_screen(s.position), x_row.xy, y_row.xy,
                          transpose(s.axes)[2].xy / s.position.z, s.position.z, s.shape.opacity, surfel);
}

vec3 color_in_layer(Seen s)
{
    vec3 color = splat_color(s.planes, s.index, args.view.sh_degree, sight_in_scene(s));
    if (STAGED && args.view.linear_color != args.view.staging.is_linear)
        color = args.view.linear_color != 0 ? srgb_encode(color) : srgb_decode(color);
    return color;
}

vec2 slope_in_layer(Seen s, Ellipse e)
{
    return LAYER == LAYER_SURFACE && !SURFELS && args.view.for_shadows != 0 ? depth_slope(s, e) : vec2(0.0);
}

uvec2 payload_of(Seen s, Ellipse e, Surface surface)
{
    if (LAYER == LAYER_SURFACE)
        store_extras(s.id, Extras(surface.normal, s.position.z, slope_in_layer(s, e),
                                  vec4(surface.roughness, surface.metallic, surface.specular, surface.of_objects)));
    if (LAYER == LAYER_CAPTURED || (VARIANT & RASTER_CAPTURED_COLOR) != 0)
        return pack_color(color_in_layer(s));
    if (LAYER == LAYER_NUMBERS)
        return pack_color(vec3(1 + args.view.staging.owner));
    return pack_color(layer_color(surface));
}

// Returns false for the workgroups that only fill up a folded dispatch.
bool find_chunk(out Words planes, out uint index)
{
    index = own_item();
    if (uint64_t(args.shown_chunks) == 0) {
        planes = args.view.chunks.at[own_item_of(args.view.chunk_count)].planes;
        return true;
    }
    if (IS_PAST(args.control.it.chunks.count))
        return false;
    uvec4 shown = args.shown_chunks.at[own_item_of(args.control.it.chunks.count)];
    planes = Words(packUint2x32(shown.xy));
    index = shown.z;
    return true;
}

void main()
{
    Words planes;
    uint chunk_index;
    if (!find_chunk(planes, chunk_index))
        return;

    uint thread = thread_index(), first_id = (chunk_index + (STAGED ? args.view.staging.first_chunk : 0)) * CHUNK_SPLATS;
    Seen s;
    Surfel surfel;
    Surface surface;
    TileBox box;
    bool shows = see_splat(planes, thread, first_id + thread, s);
    Ellipse e = project(s, surfel);
    shows = tiles_covered(e, box) && shows;
    if (shows && (LAYER == LAYER_SHADED || LAYER == LAYER_SURFACE))
        shows = splat_surface(s, surface);

    CoarseCounts counts = count_coarse(shows, box);
    if (counts.total == 0)
        return;
    uint reserved, batches = (counts.total + CHUNK_SPLATS - 1) / CHUNK_SPLATS;
    if (thread == 0)
        reserved = atomicAdd(args.control.it.batches_taken, batches);
    offer_coarse(counts, e, s.position.z, box);
    if (shows) {
        store_record(s.id, Record(e, payload_of(s, e, surface)));
        if (SURFELS)
            store_surfel(s.id, surfel);
        else if (STAGED && args.view.layer_has_surfels != 0)
            store_surfel(s.id, surfel_from_ellipse(e, s.position.z, slope_in_layer(s, e) * sample_width(s.position.z)));
    }
    if (thread == 0) // only now, so that the payload hides the atomic's latency
        first_batch = reserved;
    barrier();
    // Past the limit only the batches are counted, or huge splats would take any amount of time.
    if (first_batch + batches > args.batch_limit)
        return;
    emit_coarse(counts, first_id, s.position.z, box);
}
