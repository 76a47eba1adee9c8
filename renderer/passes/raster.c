#include "renderer/passes/raster.h"

#include <pthread.h>
#include <stddef.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/passes/projection.h"
#include "renderer/passes/raster_memory.h"

extern const struct spirv spirv_raster_cull, spirv_raster_project, spirv_raster_plan,
    spirv_raster_bin, spirv_raster_split, spirv_raster_sort, spirv_raster_blend, spirv_raster_clear;

enum {
    REGION_SIDE_LIMIT = 256,
    /* 1920x1080. Other frames wait for a slice, since a CPU device has one queue. */
    CPU_REGION_TILES = 2048,
    /* A GPU projects this many chunks at once, so culling fewer saves less than its dispatch. */
    FEW_CHUNKS = 512,
    /* A region with more entries is split, which bounds both its memory and its time. */
    ENTRY_LIMIT = 64 << 20,
    /* What splitting's loops can walk within lavapipe's budget. */
    CPU_LIST_LIMIT = 16 << 20,
};

enum { REPORT_SLOTS = 32 };

/* Of a splat in a layer, and of a sample, from timings. */
#define SPLAT_COST 1500.0
#define SAMPLE_COST 100.0

/* In tiles. */
struct raster_region {
    uint32_t x, y, width, height;
};

enum raster_outcome {
    RASTER_DRAWN,
    RASTER_REDO,  /* there is room now */
    RASTER_SPLIT, /* draw it in halves */
    RASTER_FAILED,
};

struct passes {
    struct gpu_pass project[RASTER_VARIANTS], blend[RASTER_VARIANTS], clear[RASTER_VARIANTS];
    struct gpu_pass cull, plan, bin, split, sort;
};

/* For GPUs, then for CPU devices, where barriers make large workgroups slow. */
static struct passes passes_by_device[2];

struct raster {
    struct gpu *gpu;
    const struct passes *passes;
    struct raster_memory memory;
    struct gpu_buffer *reports;
    uint32_t split_rounds, blend_rounds;
    unsigned unconfirmed; /* layers in the recording, each with a report */
    bool is_hopeful;
};

static struct gpu_pass describe_pass(const char *name, const struct spirv *spirv, uint32_t variant,
                                     uint32_t threads, uint32_t subgroups)
{
    return (struct gpu_pass){.name = name,
                             .spirv = spirv,
                             .args_size = sizeof(struct raster_args),
                             .variant = variant,
                             .threads = threads,
                             .subgroups = subgroups};
}

static void describe_passes(void)
{
    for (int cpu = 0; cpu < 2; cpu++) {
        struct passes *passes = &passes_by_device[cpu];
        for (uint32_t i = 0; i < RASTER_VARIANTS; i++) {
            passes->project[i] = describe_pass("splat.project", &spirv_raster_project, i, 0, 0);
            passes->clear[i] = describe_pass("splat.clear", &spirv_raster_clear, i, 0, 1);
            passes->blend[i] = describe_pass("splat.blend", &spirv_raster_blend, i, 0, cpu ? 1 : 4);
        }
        passes->cull = describe_pass("splat.cull", &spirv_raster_cull, 0, 0, 0);
        passes->plan = describe_pass("splat.plan", &spirv_raster_plan, 0, cpu ? 256 : 1024, 0);
        passes->bin = describe_pass("splat.bin", &spirv_raster_bin, 0, 0, 0);
        passes->sort = describe_pass("splat.sort", &spirv_raster_sort, 0, cpu ? 64 : 256, 0);
        passes->split = describe_pass("splat.split", &spirv_raster_split, 0, cpu ? 128 : 512, 0);
    }
}

struct raster *raster_create(struct gpu *gpu, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_passes);
    struct raster *raster = calloc(1, sizeof *raster);
    if (!raster) {
        error_out_of_memory(err);
        return NULL;
    }
    raster->gpu = gpu;
    raster->passes = &passes_by_device[gpu_info(gpu)->is_cpu];
    raster_free_memory(raster);
    raster->reports =
        gpu_buffer_create(gpu, GPU_MEMORY_HOST, REPORT_SLOTS * sizeof(struct raster_report), err);
    if (raster->reports)
        return raster;
    raster_destroy(raster);
    return NULL;
}

void raster_destroy(struct raster *raster)
{
    if (!raster)
        return;
    raster_memory_free(&raster->memory);
    gpu_buffer_destroy(raster->reports);
    free(raster);
}

void raster_free_memory(struct raster *raster)
{
    raster_memory_free(&raster->memory);
    raster->split_rounds = raster->blend_rounds = 1;
}

void raster_begin(struct raster *raster)
{
    raster->blend_rounds = 1;
    raster->unconfirmed = 0;
    raster->is_hopeful = true;
}

static struct raster_region raster_whole_layer(const struct projection *view)
{
    return (struct raster_region){.width = divide_up(view->width, view->tile_side),
                                  .height = divide_up(view->height, view->tile_side)};
}

static bool raster_region_is_recordable(const struct raster *raster, struct raster_region region)
{
    uint32_t limit = gpu_info(raster->gpu)->is_cpu ? CPU_REGION_TILES : REGION_TILE_LIMIT;
    return region.width <= REGION_SIDE_LIMIT && region.height <= REGION_SIDE_LIMIT &&
           region.width * region.height <= limit;
}

/* This always holds one tile, so splitting a region always ends. */
static struct raster_room least_room(const struct projection *view)
{
    return (struct raster_room){.batches = view->chunk_count + 256,
                                .entries = (view->chunk_count + 1024) * CHUNK_SPLATS};
}

static bool raster_reserve(struct raster *raster, const struct raster_target *target,
                           struct error *err)
{
    return raster_memory_reserve(raster->gpu, &raster->memory, &target->view,
                                 least_room(&target->view), err);
}

static void describe_job(const struct raster *raster, const struct raster_target *target,
                         struct raster_region region, unsigned slot, struct raster_args *args)
{
    *args = (struct raster_args){
        .layer = target->layer,
        .report = raster->reports->address + slot * sizeof(struct raster_report),
        .view = target->view,
        .first_tile_x = region.x,
        .first_tile_y = region.y,
        .tiles_wide = region.width,
        .tiles_high = region.height,
        /* A small scene has no list to split. */
        .split_rounds =
            target->view.chunk_count * CHUNK_SPLATS > SORT_CAPACITY ? raster->split_rounds : 0,
    };
    if (target->view.layer_kind == LAYER_SHADED)
        args->lighting = *target->lighting;
    if (target->display)
        args->display = *target->display;
    float side = (float)target->view.tile_side;
    const float low[2] = {(float)region.x * side, (float)region.y * side};
    const float high[2] = {low[0] + (float)region.width * side,
                           low[1] + (float)region.height * side};
    projection_cull_planes(&target->view, low, high, args->planes);
    raster_memory_describe(&raster->memory, args);
}

static void record_projection(struct raster *raster, struct gpu_commands *commands,
                              struct raster_args *args, uint32_t variant)
{
    variant |= args->lighting.features ? RASTER_FULL_LIGHTING : 0;
    variant |= args->view.orthographic ? RASTER_ORTHOGRAPHIC : 0;
    const struct gpu_pass *project = &raster->passes->project[variant];
    uint32_t chunks = args->view.chunk_count;
    if (chunks <= FEW_CHUNKS && !gpu_info(raster->gpu)->is_cpu) {
        args->shown_chunks = 0;
        gpu_dispatch(commands, project, args, chunks, 1);
        return;
    }
    gpu_dispatch(commands, &raster->passes->cull, args, divide_up(chunks, CULL_THREADS), 1);
    gpu_dispatch_indirect(commands, project, args, raster->memory.buffers[RASTER_CONTROL],
                          offsetof(struct raster_control, chunks));
}

static void record_round(struct raster *raster, struct gpu_commands *commands,
                         const struct gpu_pass *pass, struct raster_args *args, size_t counts,
                         uint32_t round)
{
    args->round = round;
    raster_memory_describe(&raster->memory, args);
    gpu_dispatch_indirect(commands, pass, args, raster->memory.buffers[RASTER_CONTROL],
                          counts + round * sizeof(struct work_count));
}

/* Splitting occupies few workgroups for long, so the short lists are sorted meanwhile. */
static void record_sorting(struct raster *raster, struct gpu_commands *commands,
                           struct raster_args *args)
{
    const struct passes *passes = raster->passes;
    size_t splits = offsetof(struct raster_control, splits);
    size_t sorts = offsetof(struct raster_control, sorts);
    if (args->split_rounds > 0) {
        record_round(raster, commands, &passes->split, args, splits, 0);
        gpu_overlap_next(commands);
    }
    record_round(raster, commands, &passes->sort, args, sorts, 0);
    for (uint32_t round = 1; round < args->split_rounds; round++)
        record_round(raster, commands, &passes->split, args, splits, round);
    if (args->split_rounds > 0)
        record_round(raster, commands, &passes->sort, args, sorts, 1);
}

static void record_lists(struct raster *raster, struct gpu_commands *commands,
                         struct raster_args *args, uint32_t variant)
{
    const struct passes *passes = raster->passes;
    const struct gpu_buffer *control = raster->memory.buffers[RASTER_CONTROL];
    if (!raster->memory.counters_are_zero)
        gpu_fill(commands, control, 0, control->size, 0);
    record_projection(raster, commands, args, variant);
    gpu_dispatch(commands, &passes->plan, args, 1, 1);
    gpu_dispatch_indirect(commands, &passes->bin, args, control,
                          offsetof(struct raster_control, batches));
    record_sorting(raster, commands, args);
}

static void record_blending(struct raster *raster, struct gpu_commands *commands,
                            struct raster_args *args, uint32_t variant)
{
    const struct gpu_pass *blend = &raster->passes->blend[variant];
    uint32_t tiles = args->tiles_wide * args->tiles_high;
    if (!gpu_info(raster->gpu)->is_cpu) {
        gpu_dispatch(commands, blend, args, TILE_BLOCKS / blend->subgroups, tiles);
        return;
    }
    gpu_dispatch(commands, &raster->passes->clear[variant], args, tiles, 1);
    for (args->round = 0; args->round < raster->blend_rounds; args->round++)
        gpu_dispatch_indirect(commands, blend, args, raster->memory.buffers[RASTER_CONTROL],
                              offsetof(struct raster_control, drawn_blocks));
}

static void raster_record(struct raster *raster, struct gpu_commands *commands,
                          const struct raster_target *target, struct raster_region region,
                          unsigned slot)
{
    struct raster_args args;
    describe_job(raster, target, region, slot, &args);
    uint32_t variant = target->view.layer_kind | (target->view.surfels ? RASTER_SURFELS : 0);
    record_lists(raster, commands, &args, variant);

    if (target->view.layer_kind == LAYER_SURFACE && target->view.material_plane)
        variant |= RASTER_MATERIALS;
    if (target->view.tile_side == FINE_TILE_SIDE)
        variant |= RASTER_FINE;
    record_blending(raster, commands, &args, variant | (target->display ? RASTER_DISPLAY : 0));
}

static enum raster_outcome make_room(struct raster *raster, const struct raster_target *target,
                                     const struct raster_report *report, struct error *err)
{
    /* Both copies of the entries may take an eighth of the budget. */
    uint64_t limit = min_u64(ENTRY_LIMIT, gpu_info(raster->gpu)->memory_budget / 128);
    if (report->entry_count > limit || report->batch_count > limit / CHUNK_SPLATS)
        return RASTER_SPLIT;
    struct raster_room wanted = {report->batch_count + report->batch_count / 4,
                                 report->entry_count + report->entry_count / 4};
    struct error failure = {0};
    if (raster_memory_reserve(raster->gpu, &raster->memory, &target->view, wanted, &failure))
        return RASTER_REDO;
    return raster_reserve(raster, target, err) ? RASTER_SPLIT : RASTER_FAILED;
}

static enum raster_outcome raster_review(struct raster *raster, const struct raster_target *target,
                                         unsigned slot, struct error *err)
{
    const struct raster_report *report = (struct raster_report *)raster->reports->mapped + slot;
    raster->memory.counters_are_zero = true;
    struct raster_room room = raster->memory.room;
    if (report->entry_count > room.entries || report->batch_count > room.batches)
        return make_room(raster, target, report, err);
    bool on_cpu = gpu_info(raster->gpu)->is_cpu;
    if ((on_cpu && report->longest_list > CPU_LIST_LIMIT) ||
        (report->unsorted && raster->split_rounds == SPLIT_ROUND_LIMIT)) {
        error_set(err, ERROR_INVALID,
                  "%u splats on one %ux%u tile are more than this device can order: move the "
                  "camera closer or ask for a larger image",
                  report->longest_list, target->view.tile_side, target->view.tile_side);
        return RASTER_FAILED;
    }
    uint32_t blend_rounds = on_cpu ? divide_up(report->longest_list, BLEND_ROUND_ENTRIES) : 1;
    if (!report->unsorted && blend_rounds <= raster->blend_rounds)
        return RASTER_DRAWN;
    raster->split_rounds += report->unsorted != 0;
    raster->blend_rounds = max_u64(raster->blend_rounds, blend_rounds);
    return RASTER_REDO;
}

/* Keeps the first half in `region`. */
static struct raster_region split_off_half(struct raster_region *region)
{
    struct raster_region rest = *region;
    if (region->width > region->height) {
        region->width /= 2;
        rest.x += region->width;
        rest.width -= region->width;
    } else {
        region->height /= 2;
        rest.y += region->height;
        rest.height -= region->height;
    }
    return rest;
}

static enum raster_outcome try_region(struct raster *raster, struct gpu_job *job,
                                      const struct raster_target *target,
                                      struct raster_region region, struct error *err)
{
    if (!raster_region_is_recordable(raster, region))
        return RASTER_SPLIT;
    if (!raster_reserve(raster, target, err))
        return RASTER_FAILED;
    raster_record(raster, job->commands, target, region, 0);
    return job_submit(job, err) ? raster_review(raster, target, 0, err) : RASTER_FAILED;
}

static bool draw_by_regions(struct raster *raster, struct gpu_job *job,
                            const struct raster_target *target, struct error *err)
{
    /* Each halving adds one, and 32 bits of tiles allow no more than this. */
    struct raster_region pending[32] = {raster_whole_layer(&target->view)};
    for (size_t count = 1; count > 0;) {
        switch (try_region(raster, job, target, pending[count - 1], err)) {
        case RASTER_DRAWN:
            count--;
            break;
        case RASTER_SPLIT:
            pending[count] = split_off_half(&pending[count - 1]);
            count++;
            break;
        case RASTER_REDO:
            break;
        case RASTER_FAILED:
            return false;
        }
    }
    return true;
}

bool raster_draw(struct raster *raster, struct gpu_job *job, const struct raster_target *target,
                 struct error *err)
{
    const struct projection *view = &target->view;
    struct raster_region whole = raster_whole_layer(view);
    if (!raster->is_hopeful || !raster_region_is_recordable(raster, whole))
        return job_submit(job, err) && draw_by_regions(raster, job, target, err);
    /* Memory that recorded commands use must not be replaced. */
    bool must_grow = !raster_memory_holds(raster->gpu, &raster->memory, view, least_room(view));
    if ((raster->unconfirmed == REPORT_SLOTS || (must_grow && raster->unconfirmed > 0)) &&
        !job_submit(job, err))
        return false;
    double cost =
        SPLAT_COST * view->chunk_count * CHUNK_SPLATS + SAMPLE_COST * view->width * view->height;
    if (!job_make_room(job, cost, err) || !raster_reserve(raster, target, err))
        return false;
    raster_record(raster, job->commands, target, whole, raster->unconfirmed++);
    return true;
}

bool raster_confirm(struct raster *raster)
{
    const struct raster_report *reports = raster->reports->mapped;
    struct raster_room room = raster->memory.room;
    bool on_cpu = gpu_info(raster->gpu)->is_cpu, all_drawn = true;
    for (unsigned i = 0; i < raster->unconfirmed; i++) {
        raster->memory.counters_are_zero = true;
        all_drawn &= reports[i].entry_count <= room.entries &&
                     reports[i].batch_count <= room.batches && !reports[i].unsorted &&
                     !(on_cpu && reports[i].longest_list > BLEND_ROUND_ENTRIES);
    }
    raster->unconfirmed = 0;
    raster->is_hopeful &= all_drawn;
    return all_drawn;
}
