#include "renderer/passes/raster.h"

#include <math.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/passes/raster_steps.h"

enum {
    REGION_SIDE_LIMIT = 256,
    /* A GPU reads this many chunks in about the time that a dispatch to cull them would take. */
    FEW_CHUNKS = 4096,
    REPORT_SLOTS = 32,
    /* A region with more entries is split. That bounds its memory, and the time of its projection.
     */
    GPU_ENTRY_LIMIT = 64 << 20,
    CPU_ENTRY_LIMIT = 8 << 20,
    /* What speculation takes on: a slice's work even if every splat covers its tiles. */
    GPU_SPECULATED_ENTRIES = 16 << 20,
    CPU_SPECULATED_ENTRIES = 64 << 10,
};

/* Of all the passes together, for each splat of the scene and each sample, from timings. */
#define SPLAT_COST 800.0
#define SAMPLE_COST 60.0

struct raster {
    struct gpu *gpu;
    struct raster_memory memory;
    struct gpu_buffer *reports, *readback;
    bool counters_are_zero; /* as planning leaves them */
    uint32_t split_rounds;  /* that earlier frames needed */

    bool may_speculate;
    unsigned unconfirmed; /* layers in the recording, each with a report and the limit for it */
    struct raster_room limits[REPORT_SLOTS];
};

struct raster *raster_create(struct gpu *gpu, struct error *err)
{
    struct raster *raster = calloc(1, sizeof *raster);
    if (!raster) {
        error_out_of_memory(err);
        return NULL;
    }
    raster->gpu = gpu;
    raster_free_memory(raster);
    if (gpu_buffer_reserve(gpu, GPU_MEMORY_HOST, REPORT_SLOTS * sizeof(struct raster_report),
                           &raster->reports, err) &&
        gpu_buffer_reserve(gpu, GPU_MEMORY_HOST, sizeof(struct raster_readback), &raster->readback,
                           err))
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
    gpu_buffer_destroy(raster->readback);
    free(raster);
}

void raster_free_memory(struct raster *raster)
{
    raster_memory_free(&raster->memory);
    raster->split_rounds = 1;
}

void raster_begin(struct raster *raster)
{
    /* A job that failed may have left its clearing of the counters unsubmitted. */
    raster->counters_are_zero &= raster->unconfirmed == 0;
    raster->unconfirmed = 0;
    raster->may_speculate = true;
}

static uint64_t splat_count(const struct projection *view)
{
    return (uint64_t)view->layer_chunks * CHUNK_SPLATS;
}

/* This always holds one tile, so splitting a region always ends. */
static struct raster_room least_room(const struct projection *view)
{
    return (struct raster_room){.batches = view->layer_chunks + 256,
                                .entries = (view->layer_chunks + 1024) * CHUNK_SPLATS};
}

uint64_t raster_least_memory(const struct gpu *gpu, const struct projection *view)
{
    return raster_memory_size(gpu, view, least_room(view));
}

/* Each chunk begins a batch of its own, and a batch of huge splats makes 4,096 entries. */
static struct raster_room room_for_entries(const struct projection *view, uint64_t entries)
{
    return (struct raster_room){2 * view->layer_chunks + 256 + entries / 2048, entries};
}

static struct raster_room greatest_room(const struct raster *raster, const struct projection *view)
{
    const struct gpu_info *device = gpu_info(raster->gpu);
    uint64_t entries =
        device->is_cpu ? max_u64(CPU_ENTRY_LIMIT, 4 * splat_count(view)) : GPU_ENTRY_LIMIT;
    /* Both copies of the entries may take an eighth of the budget. */
    entries = min_u64(min_u64(entries, GPU_ENTRY_LIMIT), device->memory_budget / 128);
    return room_for_entries(view, max_u64(entries, least_room(view).entries));
}

static struct raster_room smaller_room(struct raster_room a, struct raster_room b)
{
    return (struct raster_room){min_u64(a.batches, b.batches), min_u64(a.entries, b.entries)};
}

static bool fits(const struct raster_report *report, struct raster_room limit)
{
    return report->batch_count <= limit.batches && report->entry_count <= limit.entries;
}

static struct raster_region whole_layer(const struct projection *view)
{
    return (struct raster_region){.tiles_wide = divide_up(view->width, view->tile_side),
                                  .tiles_high = divide_up(view->height, view->tile_side),
                                  .tile_side = view->tile_side};
}

static bool is_too_wide(const struct projection *view, struct raster_region region)
{
    return region.tiles_wide > 1 && region.tiles_wide * region.tile_side > view->region_width_limit;
}

static bool is_one_region(const struct projection *view, struct raster_region region)
{
    return !is_too_wide(view, region) && region.tiles_wide <= REGION_SIDE_LIMIT &&
           region.tiles_high <= REGION_SIDE_LIMIT &&
           region.tiles_wide * region.tiles_high <= REGION_TILE_LIMIT;
}

/* What is recorded may use the buffers, so it is run before any is replaced. */
static bool reserve(struct raster *raster, struct gpu_job *job, const struct projection *view,
                    struct raster_room wanted, struct error *err)
{
    if (raster_memory_holds(raster->gpu, &raster->memory, view, wanted))
        return true;
    if (!gpu_commands_are_empty(job->commands) && !job_submit(job, err))
        return false;
    raster->counters_are_zero = false;
    return raster_memory_reserve(raster->gpu, &raster->memory, view, wanted, err);
}

static struct region_draw begin_region(struct raster *raster, struct gpu_job *job,
                                       const struct raster_target *target,
                                       struct raster_region region, struct raster_room limit)
{
    static const enum raster_buffer counters[] = {RASTER_CONTROL, RASTER_TILE_COUNTS};
    for (size_t i = 0; i < COUNT_OF(counters) && !raster->counters_are_zero; i++) {
        const struct gpu_buffer *buffer = raster->memory.buffers[counters[i]];
        gpu_fill(job->commands, buffer, 0, buffer->size, 0);
    }
    return (struct region_draw){.device = gpu_info(raster->gpu),
                                .target = target,
                                .memory = &raster->memory,
                                .region = region,
                                .limit = smaller_room(limit, raster->memory.room),
                                .report = raster->reports->address +
                                          raster->unconfirmed * sizeof(struct raster_report)};
}

/* Splitting occupies few workgroups for long, so the short lists are sorted meanwhile. */
static void record_ordering(struct region_draw *draw, struct gpu_commands *commands)
{
    if (draw->split_rounds > 0) {
        raster_record_split(draw, commands, 0, ALL_COUNTED);
        gpu_overlap_next(commands);
    }
    raster_record_sort(draw, commands, 0, ALL_COUNTED);
    for (draw->round = 1; draw->round < draw->split_rounds; draw->round++)
        raster_record_split(draw, commands, 0, ALL_COUNTED);
    draw->round = 1;
    if (draw->split_rounds > 0)
        raster_record_sort(draw, commands, 0, ALL_COUNTED);
    draw->round = 0;
}

static void record_all_passes(struct region_draw *draw, struct gpu_commands *commands)
{
    uint32_t chunks = draw->target->view.chunk_count;
    uint32_t tiles = draw->region.tiles_wide * draw->region.tiles_high;
    bool is_cpu = draw->device->is_cpu;
    draw->is_culled = is_cpu || chunks > FEW_CHUNKS;
    if (draw->is_culled)
        raster_record_cull(draw, commands);
    raster_record_project(draw, commands, 0, draw->is_culled ? ALL_COUNTED : chunks);
    if (draw->target->object_count > 0) {
        gpu_overlap_next(commands);
        raster_record_objects(draw, commands, 0, draw->target->view.layer_chunks - chunks);
    }
    raster_record_plan(draw, commands);
    raster_record_bin(draw, commands, 0, ALL_COUNTED);
    gpu_counts_are_ready(commands);
    record_ordering(draw, commands);
    if (is_cpu)
        raster_record_clear(draw, commands, 0, tiles);
    raster_record_blend(draw, commands, 0, is_cpu ? ALL_COUNTED : tiles);
}

static bool speculate(struct raster *raster, struct gpu_job *job,
                      const struct raster_target *target, uint64_t entry_limit, struct error *err)
{
    const struct projection *view = &target->view;
    double cost = SPLAT_COST * (double)splat_count(view) + SAMPLE_COST * view->width * view->height;
    if ((raster->unconfirmed == REPORT_SLOTS && !job_submit(job, err)) ||
        !reserve(raster, job, view, least_room(view), err) || !job_make_room(job, cost, err))
        return false;
    struct region_draw draw =
        begin_region(raster, job, target, whole_layer(view), room_for_entries(view, entry_limit));
    draw.split_rounds = splat_count(view) > SORT_CAPACITY ? raster->split_rounds : 0;
    record_all_passes(&draw, job->commands);
    raster->counters_are_zero = true;
    raster->limits[raster->unconfirmed++] = draw.limit;
    /* On a CPU device a submission costs far less than the work that a failure would waste. */
    return !draw.device->is_cpu || job_submit(job, err);
}

bool raster_confirm(struct raster *raster)
{
    const struct raster_report *reports = raster->reports->mapped;
    uint32_t list_limit = gpu_info(raster->gpu)->is_cpu ? BLEND_ROUND_ENTRIES : UINT32_MAX;
    bool all_drawn = true;
    for (unsigned i = 0; i < raster->unconfirmed; i++)
        all_drawn &= fits(&reports[i], raster->limits[i]) && !reports[i].unsorted &&
                     reports[i].longest_list <= list_limit;
    raster->unconfirmed = 0;
    raster->may_speculate &= all_drawn;
    return all_drawn;
}

/* What the region needs, where projection gave up counting entries at the limit of batches. */
static struct raster_room estimate_need(const struct raster_report *report,
                                        struct raster_room limit)
{
    double entries = report->entry_count * fmax((double)report->batch_count / limit.batches, 1);
    return (struct raster_room){report->batch_count, (uint32_t)fmin(entries, UINT32_MAX)};
}

/* How many times too large that is. */
static double excess_of(struct raster_room need, struct raster_room limit)
{
    return fmax((double)need.batches / limit.batches, (double)need.entries / limit.entries);
}

/* Draws the region, or sets `*excess` above 1 if it is too much for `*greatest`. That is lowered if
 * the memory for it cannot be had. */
static bool try_region(struct raster *raster, struct gpu_job *job,
                       const struct raster_target *target, struct raster_region region,
                       struct raster_room *greatest, double *excess, struct error *err)
{
    const struct projection *view = &target->view;
    for (;;) {
        if (!reserve(raster, job, view, least_room(view), err))
            return false;
        struct raster_steps steps = {job, begin_region(raster, job, target, region, *greatest),
                                     raster->readback};
        struct raster_report report;
        raster->counters_are_zero = raster_steps_count(&steps, &report, err);
        if (!raster->counters_are_zero)
            return false;
        struct raster_room need = estimate_need(&report, steps.draw.limit);
        *excess = excess_of(need, *greatest);
        if (fits(&report, steps.draw.limit)) {
            bool is_drawn = raster_steps_finish(&steps, err);
            raster->split_rounds = max_u64(raster->split_rounds, steps.draw.split_rounds);
            return is_drawn;
        }
        struct raster_room wanted = *greatest;
        if (*excess <= 1)
            wanted = smaller_room(wanted, (struct raster_room){need.batches + need.batches / 4,
                                                               need.entries + need.entries / 4});
        raster->counters_are_zero = false;
        if (!raster_memory_reserve(raster->gpu, &raster->memory, view, wanted,
                                   &(struct error){0})) {
            *greatest = least_room(view);
            *excess = excess_of(need, *greatest);
        }
        if (*excess > 1)
            return true;
    }
}

/* Keeps the first half in `region`. */
static struct raster_region split_off_half(const struct projection *view,
                                           struct raster_region *region)
{
    struct raster_region rest = *region;
    if (region->tiles_wide > region->tiles_high || is_too_wide(view, *region)) {
        region->tiles_wide /= 2;
        rest.first_tile_x += region->tiles_wide;
        rest.tiles_wide -= region->tiles_wide;
    } else {
        region->tiles_high /= 2;
        rest.first_tile_y += region->tiles_high;
        rest.tiles_high -= region->tiles_high;
    }
    return rest;
}

static bool draw_by_regions(struct raster *raster, struct gpu_job *job,
                            const struct raster_target *target, struct error *err)
{
    /* Each halving adds one, and 32 bits of tiles allow no more than this. */
    struct {
        struct raster_region region;
        double excess; /* a half is taken to have half, which spares trying it */
    } pending[32] = {{.region = whole_layer(&target->view)}};
    struct raster_room greatest = greatest_room(raster, &target->view);
    for (size_t count = 1; count > 0;) {
        struct raster_region *region = &pending[count - 1].region;
        double *excess = &pending[count - 1].excess;
        bool is_one_tile = region->tiles_wide * region->tiles_high == 1;
        if (is_one_region(&target->view, *region) && (*excess <= 1 || is_one_tile)) {
            if (!try_region(raster, job, target, *region, &greatest, excess, err))
                return false;
            if (*excess <= 1) {
                count--;
                continue;
            }
        }
        *excess /= 2;
        pending[count].excess = *excess;
        pending[count++].region = split_off_half(&target->view, region);
    }
    return true;
}

bool raster_draw(struct raster *raster, struct gpu_job *job, const struct raster_target *target,
                 struct error *err)
{
    const struct projection *view = &target->view;
    uint64_t entry_limit =
        gpu_info(raster->gpu)->is_cpu ? CPU_SPECULATED_ENTRIES : GPU_SPECULATED_ENTRIES;
    if (raster->may_speculate && is_one_region(view, whole_layer(view)) &&
        splat_count(view) <= entry_limit)
        return speculate(raster, job, target, entry_limit, err);
    return (raster->unconfirmed == 0 || job_submit(job, err)) &&
           draw_by_regions(raster, job, target, err);
}
