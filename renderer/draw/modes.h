/* Draws a frame in several modes, in as few jobs as it can. Thread safe. */
#pragma once

#include "renderer/draw/draw.h"

/* Gives an image for each plan, or none at all. Adds to `timing`, and may change the plans. */
bool draw_modes(const struct runner *runner, const struct draw_request *request,
                struct frame_plan *plans, unsigned count, struct image *images,
                struct job_timing *timing, struct error *err);
