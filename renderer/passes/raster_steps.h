/* Draws a region pass by pass. The host reads each pass's counts, and so can cut the next one into
 * slices, however large or crowded the region is. */
#pragma once

#include "renderer/passes/raster_passes.h"

/* What the host reads between passes. */
struct raster_readback {
    struct raster_control control;
    struct {
        uint32_t tile, first, count, unused;
    } tiles[REGION_TILE_LIMIT];
};

/* `readback` is host memory that holds that struct. */
struct raster_steps {
    struct gpu_job *job;
    struct region_draw draw;
    const struct gpu_buffer *readback;
};

/* Culls, projects and plans, and tells what the lists need. */
bool raster_steps_count(struct raster_steps *steps, struct raster_report *report,
                        struct error *err);

/* If that is within `draw.limit`: bins, splits, sorts and blends. Sets `draw.split_rounds`, and may
 * leave its end unsubmitted. */
bool raster_steps_finish(struct raster_steps *steps, struct error *err);
