#include "renderer/draw/submit.h"

#include <string.h>

static const char *const stage_names[STAGE_COUNT] = {"splat", "shade", "encode"};

void submit_end_stage(struct lane *lane, enum stage stage)
{
    gpu_mark(lane->commands, stage_names[stage]);
}

static void book_pass(struct draw_timing *timing, const struct gpu_timing *mark)
{
    size_t i = 0;
    while (i < timing->pass_count && strcmp(timing->passes[i].name, mark->name) != 0)
        i++;
    if (i < timing->pass_count)
        timing->passes[i].ms += mark->ms;
    else if (i < GPU_TIMING_LIMIT)
        timing->passes[timing->pass_count++] = *mark;
}

bool submit_run(struct lane *lane, struct draw_timing *timing, struct error *err)
{
    if (!gpu_commands_run(lane->commands, err))
        return false;
    double *const totals[STAGE_COUNT] = {&timing->splat, &timing->shade, &timing->encode};
    const struct gpu_timing *marks;
    size_t count = gpu_commands_timings(lane->commands, &marks);
    double unbooked = 0;
    for (size_t i = 0; i < count; i++) {
        unbooked += marks[i].ms;
        int stage = 0;
        while (stage < STAGE_COUNT && marks[i].name != stage_names[stage])
            stage++;
        if (stage == STAGE_COUNT) {
            book_pass(timing, &marks[i]);
        } else {
            *totals[stage] += unbooked;
            unbooked = 0;
        }
    }
    return true;
}

static enum raster_outcome try_region(struct lane *lane, const struct draw_request *request,
                                      const struct raster_job *job, struct raster_region region,
                                      struct draw_timing *timing, struct error *err)
{
    if (!raster_region_is_recordable(lane->raster, region))
        return RASTER_SPLIT;
    if (!raster_reserve(lane->raster, job, err))
        return RASTER_FAILED;
    gpu_commands_begin(lane->commands, request->time_passes);
    raster_record(lane->raster, lane->commands, job, region, 0);
    submit_end_stage(lane, STAGE_SPLAT);
    if (!submit_run(lane, timing, err))
        return RASTER_FAILED;
    if (request->between_slices && !request->between_slices(request->context)) {
        error_set(err, ERROR_CANCELLED, "the frame is no longer wanted");
        return RASTER_FAILED;
    }
    return raster_review(lane->raster, job, 0, err);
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

bool submit_in_slices(struct lane *lane, const struct draw_request *request,
                      const struct raster_job *job, struct draw_timing *timing, struct error *err)
{
    /* Each halving adds one, and 32 bits of tiles allow no more than this. */
    struct raster_region pending[32] = {raster_whole_layer(&job->view)};
    for (size_t count = 1; count > 0;) {
        switch (try_region(lane, request, job, pending[count - 1], timing, err)) {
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
