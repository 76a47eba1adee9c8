#include "renderer/passes/raster_steps.h"

#include <math.h>

#include "renderer/base/numbers.h"

enum {
    /* What splitting's loops can walk within lavapipe's budget. */
    CPU_LIST_LIMIT = 16 << 20,
    /* One workgroup works through a whole list, so fewer lists at once would take a card no less
     * time. Nor do so few fill it: other jobs run beside them. */
    GPU_LEAST_LISTS = 128,
};

/* For each splat, entry or sample, from timings on lavapipe. */
#define PROJECT_COST 800.0
#define BIN_COST 100.0
#define SPLIT_COST 60.0
#define SORT_COST 300.0
#define STORE_COST 30.0
/* For each entry and each sample of its tile. This is a third of the worst case, in which every
 * splat covers its tiles and none hides another. */
#define BLEND_COST 7.0

static const struct raster_readback *readback_of(const struct raster_steps *steps)
{
    return steps->readback->mapped;
}

static bool read_control(struct raster_steps *steps, struct error *err)
{
    gpu_copy(steps->job->commands, steps->draw.memory->buffers[RASTER_CONTROL], 0, steps->readback,
             offsetof(struct raster_readback, control), sizeof(struct raster_control));
    return job_submit(steps->job, err);
}

static bool run_pass(struct raster_steps *steps, gpu_item_recorder *record, uint32_t count,
                     double cost, struct error *err)
{
    struct gpu_work work = {count, cost, GROUPS_ROW, record, &steps->draw};
    return count == 0 || job_record(steps->job, &work, err);
}

static uint32_t tile_count(const struct raster_steps *steps)
{
    return steps->draw.region.tiles_wide * steps->draw.region.tiles_high;
}

bool raster_steps_count(struct raster_steps *steps, struct raster_report *report, struct error *err)
{
    const struct raster_control *control = &readback_of(steps)->control;
    struct gpu_commands *commands = steps->job->commands;
    steps->draw.is_culled = true;
    raster_record_cull(&steps->draw, commands);
    const struct projection *view = &steps->draw.target->view;
    double chunk_cost = PROJECT_COST * CHUNK_SPLATS;
    if (!read_control(steps, err) ||
        !run_pass(steps, raster_record_project, control->chunks.count, chunk_cost, err) ||
        !run_pass(steps, raster_record_objects, view->layer_chunks - view->chunk_count, chunk_cost,
                  err))
        return false;
    raster_record_plan(&steps->draw, commands);
    gpu_copy(commands, steps->draw.memory->buffers[RASTER_TILES], 0, steps->readback,
             offsetof(struct raster_readback, tiles),
             tile_count(steps) * sizeof *readback_of(steps)->tiles);
    if (!read_control(steps, err))
        return false;
    *report = control->report;
    return true;
}

static double list_cost(const struct raster_steps *steps, double cost)
{
    return steps->draw.device->is_cpu ? cost
                                      : fmin(cost, job_slice_cost(steps->job) / GPU_LEAST_LISTS);
}

static bool refuse_crowd(const struct raster_steps *steps, struct error *err)
{
    uint32_t side = steps->draw.region.tile_side;
    return error_set(err, ERROR_INVALID,
                     "%u splats on one %ux%u tile are more than this device can order: move the "
                     "camera closer or ask for a larger image",
                     readback_of(steps)->control.report.longest_list, side, side);
}

static bool order_lists(struct raster_steps *steps, struct error *err)
{
    const struct raster_control *control = &readback_of(steps)->control;
    struct region_draw *draw = &steps->draw;
    if (draw->device->is_cpu && control->report.longest_list > CPU_LIST_LIMIT)
        return refuse_crowd(steps, err);
    double split_cost = list_cost(steps, SPLIT_COST * control->report.longest_list);
    for (draw->round = 0; control->splits[draw->round].count > 0; draw->round++) {
        if (draw->round == SPLIT_ROUND_LIMIT)
            return refuse_crowd(steps, err);
        if (!run_pass(steps, raster_record_split, control->splits[draw->round].count, split_cost,
                      err) ||
            !read_control(steps, err))
            return false;
    }
    draw->split_rounds = draw->round;
    for (draw->round = 0; draw->round < COUNT_OF(control->sorts); draw->round++)
        if (!run_pass(steps, raster_record_sort, control->sorts[draw->round].count,
                      SORT_COST * SORT_CAPACITY, err))
            return false;
    return true;
}

/* Tiles differ too much for measured time to say anything of the next ones: their lists do. */
static bool blend_round(struct raster_steps *steps, uint32_t tiles, uint32_t round_entries,
                        struct error *err)
{
    struct region_draw *draw = &steps->draw;
    double samples = draw->region.tile_side * draw->region.tile_side;
    double slice = job_slice_cost(steps->job), sum = 0;
    uint32_t done = draw->round * round_entries;
    for (uint32_t first = 0, end = 1; end <= tiles; end++) {
        uint32_t count = readback_of(steps)->tiles[end - 1].count;
        uint32_t entries = count > done ? min_u64(count - done, round_entries) : 0;
        sum += list_cost(steps, samples * (STORE_COST + BLEND_COST * entries));
        if (sum < slice && end < tiles)
            continue;
        if (!job_make_room(steps->job, sum, err))
            return false;
        raster_record_blend(draw, steps->job->commands, first, end - first);
        first = end;
        sum = 0;
    }
    return true;
}

/* The number of tiles up to the last one whose list is longer than that. */
static uint32_t tiles_past(const struct raster_steps *steps, uint32_t entries)
{
    uint32_t tiles = tile_count(steps);
    while (tiles > 0 && readback_of(steps)->tiles[tiles - 1].count <= entries)
        tiles--;
    return tiles;
}

static bool blend_lists(struct raster_steps *steps, struct error *err)
{
    struct region_draw *draw = &steps->draw;
    draw->round = 0;
    if (!draw->device->is_cpu)
        return blend_round(steps, tile_count(steps), UINT32_MAX, err);
    double clear_cost = STORE_COST * draw->region.tile_side * draw->region.tile_side;
    if (!run_pass(steps, raster_record_clear, tile_count(steps), clear_cost, err))
        return false;
    for (uint32_t tiles; (tiles = tiles_past(steps, draw->round * BLEND_ROUND_ENTRIES)) > 0;
         draw->round++)
        if (!blend_round(steps, tiles, BLEND_ROUND_ENTRIES, err))
            return false;
    return true;
}

bool raster_steps_finish(struct raster_steps *steps, struct error *err)
{
    struct raster_report report = readback_of(steps)->control.report;
    double batch_entries =
        fmax((double)report.entry_count / fmax(report.batch_count, 1), CHUNK_SPLATS);
    return run_pass(steps, raster_record_bin, report.batch_count, BIN_COST * batch_entries, err) &&
           order_lists(steps, err) && blend_lists(steps, err);
}
