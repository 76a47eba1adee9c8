/* From a plan's layer, in doubles, to what the projection shader reads. */
#pragma once

#include "renderer/passes/pass.h"
#include "shaders/layout/raster.h"

/* One for each of the plan's instances. */
void projection_describe(const struct bound_plan *bound, unsigned index,
                         struct projection projections[INSTANCE_LIMIT]);

/* The frustum of the samples from `low` to `high`. */
void projection_cull_planes(const struct projection *projection, const float low[2],
                            const float high[2], struct cull_plane planes[CULL_PLANES]);
