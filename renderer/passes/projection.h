/* From a frame and a view, in doubles, to what the projection shader reads. */
#pragma once

#include "renderer/passes/gpu_scene.h"
#include "renderer/passes/raster_view.h"
#include "shaders/layout/raster.h"

/* Leaves `estimated_normals` null. */
void projection_describe(const struct frame *frame, const struct gpu_scene *scene,
                         const struct raster_view *view, unsigned layer_kind,
                         struct projection *projection);

/* The frustum of the samples from `low` to `high`. */
void projection_cull_planes(const struct projection *projection, const float low[2],
                            const float high[2], struct cull_plane planes[CULL_PLANES]);
