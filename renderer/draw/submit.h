/* Runs what a lane has recorded, and books its GPU time. */
#pragma once

#include "renderer/draw/lanes.h"
#include "renderer/draw/request.h"

enum stage { STAGE_SPLAT, STAGE_SHADE, STAGE_ENCODE, STAGE_COUNT };

/* Gives the stage all that was recorded since the last one ended. */
void submit_end_stage(struct lane *lane, enum stage stage);

/* Adds to `timing`. */
bool submit_run(struct lane *lane, struct draw_timing *timing, struct error *err);

/* Draws a layer in as many submissions as it takes, for one too large or too crowded for one. */
bool submit_in_slices(struct lane *lane, const struct draw_request *request,
                      const struct raster_job *job, struct draw_timing *timing, struct error *err);
