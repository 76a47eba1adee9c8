#include "renderer/passes/raster_passes.h"

#include <pthread.h>
#include <stddef.h>

#include "renderer/base/numbers.h"
#include "renderer/passes/projection.h"

extern const struct spirv spirv_raster_cull, spirv_raster_project, spirv_raster_project_shaded,
    spirv_raster_plan, spirv_raster_bin, spirv_raster_split, spirv_raster_sort, spirv_raster_blend,
    spirv_raster_clear;

/* Barriers make large workgroups slow on a CPU device. Blending takes up to 144 bytes of shared
 * memory a thread, so only two subgroups of 64 lanes fit the 32 KiB that a device must have. */
enum device_class { CLASS_CPU, CLASS_GPU, CLASS_WIDE_GPU, CLASS_COUNT };
static const uint32_t blend_subgroups[CLASS_COUNT] = {1, 4, 2};

static struct passes {
    struct gpu_pass project[RASTER_VARIANTS], blend[RASTER_VARIANTS], clear[RASTER_VARIANTS];
    struct gpu_pass cull, plan, bin, split, sort;
} passes_by_class[CLASS_COUNT];

#define PASS(step, size, ...)                                                                      \
    (struct gpu_pass)                                                                              \
    {                                                                                              \
        .name = "splat." #step, .spirv = &spirv_raster_##step, .args_size = (size), __VA_ARGS__    \
    }

static void describe_passes(void)
{
    for (int class = 0; class < CLASS_COUNT; class ++) {
        struct passes *passes = &passes_by_class[class];
        for (uint32_t i = 0; i < RASTER_VARIANTS; i++) {
            passes->project[i] =
                PASS(project, offsetof(struct project_args, lighting), .variant = i);
            if ((i & RASTER_LAYER_MASK) == LAYER_SHADED) {
                passes->project[i].spirv = &spirv_raster_project_shaded;
                passes->project[i].args_size = sizeof(struct project_args);
            }
            passes->clear[i] = PASS(clear, sizeof(struct blend_args), .variant = i, .subgroups = 1);
            passes->blend[i] = PASS(blend, sizeof(struct blend_args), .variant = i,
                                    .subgroups = blend_subgroups[class]);
        }
        bool cpu = class == CLASS_CPU;
        passes->cull = PASS(cull, sizeof(struct cull_args));
        passes->plan = PASS(plan, sizeof(struct plan_args), .threads = cpu ? 256 : 1024);
        passes->bin = PASS(bin, sizeof(struct bin_args));
        passes->split = PASS(split, sizeof(struct order_args), .threads = cpu ? 128 : 512);
        passes->sort = PASS(sort, sizeof(struct order_args), .threads = cpu ? 64 : 256);
    }
}

static const struct passes *passes_of(const struct region_draw *draw)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_passes);
    if (draw->device->is_cpu)
        return &passes_by_class[CLASS_CPU];
    return &passes_by_class[draw->device->subgroup_lanes > 32 ? CLASS_WIDE_GPU : CLASS_GPU];
}

static uint64_t address_of(const struct region_draw *draw, enum raster_buffer buffer)
{
    return draw->memory->buffers[buffer] ? draw->memory->buffers[buffer]->address : 0;
}

/* `counter` is the offset of the items' work_count in struct raster_control. */
static void dispatch_items(const struct region_draw *draw, struct gpu_commands *commands,
                           const struct gpu_pass *pass, const void *args, uint32_t count,
                           size_t counter)
{
    if (count == ALL_COUNTED)
        gpu_dispatch_indirect(commands, pass, args, draw->memory->buffers[RASTER_CONTROL], counter);
    else
        gpu_dispatch(commands, pass, args, count, 1);
}

static uint32_t layer_variant(const struct projection *view, bool has_surfels)
{
    return view->layer_kind | (has_surfels ? RASTER_SURFELS : 0) |
           (view->is_staged ? RASTER_STAGED : 0);
}

static uint32_t lens_variant(uint32_t kind)
{
    if (kind == LENS_PINHOLE)
        return 0;
    return kind == LENS_ORTHOGRAPHIC ? RASTER_ORTHOGRAPHIC : RASTER_WARPED;
}

void raster_record_cull(const struct region_draw *draw, struct gpu_commands *commands)
{
    struct raster_region region = draw->region;
    struct cull_args args = {.control = address_of(draw, RASTER_CONTROL),
                             .shown_chunks = address_of(draw, RASTER_SHOWN_CHUNKS),
                             .view = draw->target->view,
                             .region = region};
    float side = (float)region.tile_side;
    const float low[2] = {(float)region.first_tile_x * side, (float)region.first_tile_y * side};
    const float high[2] = {low[0] + (float)region.tiles_wide * side,
                           low[1] + (float)region.tiles_high * side};
    projection_cull_planes(&args.view, low, high, args.planes);
    gpu_dispatch(commands, &passes_of(draw)->cull, &args,
                 divide_up(args.view.chunk_count, CULL_THREADS), 1);
}

static void record_projection(const struct region_draw *draw, struct gpu_commands *commands,
                              const struct projection *view, uint32_t first, uint32_t count)
{
    bool is_culled = draw->is_culled && view->staging.owner == 0;
    struct project_args args = {
        .control = address_of(draw, RASTER_CONTROL),
        .shown_chunks = is_culled ? address_of(draw, RASTER_SHOWN_CHUNKS) : 0,
        .tile_counts = address_of(draw, RASTER_TILE_COUNTS),
        .records = address_of(draw, RASTER_RECORDS),
        .extras = address_of(draw, RASTER_EXTRAS),
        .surfels = address_of(draw, RASTER_SURFEL_RECORDS),
        .batch_headers = address_of(draw, RASTER_BATCH_HEADERS),
        .batches = address_of(draw, RASTER_SPARE),
        .view = *view,
        .region = draw->region,
        .batch_limit = draw->limit.batches,
        .first = first,
    };
    if (args.view.layer_kind == LAYER_SHADED)
        args.lighting = *draw->target->lighting;
    uint32_t variant =
        layer_variant(view, view->surfels) | (args.lighting.features ? RASTER_FULL_LIGHTING : 0) |
        (args.lighting.features & FEATURE_SHADOWS ? RASTER_SHADOWS : 0) |
        (view->with_captured ? RASTER_CAPTURED_COLOR : 0) | lens_variant(args.view.lens.kind);
    dispatch_items(draw, commands, &passes_of(draw)->project[variant], &args, count,
                   offsetof(struct raster_control, chunks));
}

void raster_record_project(void *context, struct gpu_commands *commands, uint32_t first,
                           uint32_t count)
{
    const struct region_draw *draw = context;
    record_projection(draw, commands, &draw->target->view, first, count);
}

void raster_record_objects(void *context, struct gpu_commands *commands, uint32_t first,
                           uint32_t count)
{
    const struct region_draw *draw = context;
    const struct projection *view = draw->target->objects;
    uint32_t start = draw->target->view.chunk_count + first;
    for (uint32_t chunk = start; chunk < start + count;) {
        while (chunk >= view->staging.first_chunk + view->chunk_count)
            view++;
        uint32_t end = min_u64(view->staging.first_chunk + view->chunk_count, start + count);
        uint32_t some = min_u64(end - chunk, GROUPS_ROW);
        if (chunk > start)
            gpu_overlap_next(commands);
        record_projection(draw, commands, view, chunk - view->staging.first_chunk, some);
        chunk += some;
    }
}

void raster_record_plan(const struct region_draw *draw, struct gpu_commands *commands)
{
    struct plan_args args = {.control = address_of(draw, RASTER_CONTROL),
                             .tile_counts = address_of(draw, RASTER_TILE_COUNTS),
                             .tile_cursors = address_of(draw, RASTER_TILE_CURSORS),
                             .tiles = address_of(draw, RASTER_TILES),
                             .short_lists = address_of(draw, RASTER_SHORT_LISTS),
                             .region = draw->region,
                             .batch_limit = draw->limit.batches,
                             .entry_limit = draw->limit.entries};
    gpu_dispatch(commands, &passes_of(draw)->plan, &args, 1, 1);
}

void raster_record_bin(void *context, struct gpu_commands *commands, uint32_t first, uint32_t count)
{
    const struct region_draw *draw = context;
    struct bin_args args = {.control = address_of(draw, RASTER_CONTROL),
                            .tile_cursors = address_of(draw, RASTER_TILE_CURSORS),
                            .batch_headers = address_of(draw, RASTER_BATCH_HEADERS),
                            .batches = address_of(draw, RASTER_SPARE),
                            .entries = address_of(draw, RASTER_ENTRIES),
                            .region = draw->region,
                            .first = first};
    dispatch_items(draw, commands, &passes_of(draw)->bin, &args, count,
                   offsetof(struct raster_control, batches));
}

static enum raster_buffer long_parts_of(uint32_t round)
{
    return round % 2 == 0 ? RASTER_EVEN_PARTS : RASTER_ODD_PARTS;
}

static struct order_args describe_ordering(const struct region_draw *draw,
                                           enum raster_buffer segments, uint32_t first)
{
    return (struct order_args){.control = address_of(draw, RASTER_CONTROL),
                               .records = address_of(draw, RASTER_RECORDS),
                               .entries = address_of(draw, RASTER_ENTRIES),
                               .spare_entries = address_of(draw, RASTER_SPARE),
                               .segments = address_of(draw, segments),
                               .long_parts = address_of(draw, long_parts_of(draw->round)),
                               .short_parts = address_of(draw, RASTER_SHORT_PARTS),
                               .region = draw->region,
                               .round = draw->round,
                               .first = first};
}

void raster_record_split(void *context, struct gpu_commands *commands, uint32_t first,
                         uint32_t count)
{
    const struct region_draw *draw = context;
    struct order_args args = describe_ordering(
        draw, draw->round == 0 ? RASTER_TILES : long_parts_of(draw->round - 1), first);
    dispatch_items(draw, commands, &passes_of(draw)->split, &args, count,
                   offsetof(struct raster_control, splits) +
                       draw->round * sizeof(struct work_count));
}

void raster_record_sort(void *context, struct gpu_commands *commands, uint32_t first,
                        uint32_t count)
{
    const struct region_draw *draw = context;
    struct order_args args =
        describe_ordering(draw, draw->round == 0 ? RASTER_SHORT_LISTS : RASTER_SHORT_PARTS, first);
    dispatch_items(draw, commands, &passes_of(draw)->sort, &args, count,
                   offsetof(struct raster_control, sorts) +
                       draw->round * sizeof(struct work_count));
}

static struct blend_args describe_blending(const struct region_draw *draw, uint32_t first)
{
    const struct raster_target *target = draw->target;
    struct blend_args args = {.control = address_of(draw, RASTER_CONTROL),
                              .report = draw->report,
                              .tiles = address_of(draw, RASTER_TILES),
                              .entries = address_of(draw, RASTER_ENTRIES),
                              .records = address_of(draw, RASTER_RECORDS),
                              .extras = address_of(draw, RASTER_EXTRAS),
                              .surfels = address_of(draw, RASTER_SURFEL_RECORDS),
                              .carry = address_of(draw, RASTER_CARRY),
                              .layer = target->layer,
                              .view = target->view,
                              .region = draw->region,
                              .split_rounds = draw->split_rounds,
                              .round = draw->round,
                              .first = first};
    if (target->display)
        args.display = *target->display;
    return args;
}

static uint32_t blend_variant(const struct region_draw *draw, const struct projection *view)
{
    bool has_materials =
        view->layer_kind == LAYER_SURFACE && (view->material_plane || view->is_staged);
    return layer_variant(view, view->layer_has_surfels) | (has_materials ? RASTER_MATERIALS : 0) |
           (view->tile_side == FINE_TILE_SIDE ? RASTER_FINE : 0) |
           (view->for_shadows ? RASTER_FOR_SHADOWS : 0) |
           (draw->target->display ? RASTER_DISPLAY : 0);
}

typedef void blend_dispatcher(const struct region_draw *draw, struct gpu_commands *commands,
                              const struct blend_args *args, uint32_t count);

/* For the layer, and beside it for the captured one that it carries. */
static void dispatch_for_layers(const struct region_draw *draw, struct gpu_commands *commands,
                                blend_dispatcher *dispatch, uint32_t first, uint32_t count)
{
    struct blend_args args = describe_blending(draw, first);
    dispatch(draw, commands, &args, count);
    if (!args.view.with_captured)
        return;
    args.view.layer_kind = LAYER_CAPTURED;
    args.layer = draw->target->captured;
    args.carry = address_of(draw, RASTER_CAPTURED_CARRY);
    gpu_overlap_next(commands);
    dispatch(draw, commands, &args, count);
}

static void dispatch_clear(const struct region_draw *draw, struct gpu_commands *commands,
                           const struct blend_args *args, uint32_t count)
{
    gpu_dispatch(commands, &passes_of(draw)->clear[blend_variant(draw, &args->view)], args, count,
                 1);
}

static void dispatch_blend(const struct region_draw *draw, struct gpu_commands *commands,
                           const struct blend_args *args, uint32_t count)
{
    const struct gpu_pass *pass = &passes_of(draw)->blend[blend_variant(draw, &args->view)];
    if (count == ALL_COUNTED)
        dispatch_items(draw, commands, pass, args, count,
                       offsetof(struct raster_control, drawn_blocks));
    else if (draw->device->is_cpu)
        gpu_dispatch(commands, pass, args, count, TILE_BLOCKS);
    else
        gpu_dispatch(commands, pass, args, TILE_BLOCKS / pass->subgroups, count);
}

void raster_record_clear(void *context, struct gpu_commands *commands, uint32_t first,
                         uint32_t count)
{
    dispatch_for_layers(context, commands, dispatch_clear, first, count);
}

void raster_record_blend(void *context, struct gpu_commands *commands, uint32_t first,
                         uint32_t count)
{
    dispatch_for_layers(context, commands, dispatch_blend, first, count);
}
