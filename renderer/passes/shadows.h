/* Where a distant light looks from, and how shaders find a point in what it saw. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/passes/gpu_scene.h"
#include "renderer/passes/raster_view.h"
#include "shaders/layout/lighting.h"

/* A typical splat's largest deviation, in the world. */
double splat_size(const struct frame *frame, const struct scene_info *scene);

/* `towards` is the unit direction to the light, in the world. */
struct raster_view shadow_view(const struct frame *frame, const struct scene_info *scene,
                               struct v3 towards);

/* `depths` is the address of the view's LAYER_SHADOW. */
void shadow_map_describe(const struct frame *frame, const struct scene_info *scene,
                         const struct raster_view *view, uint64_t depths, struct shadow_map *map);

/* How far the lowest point of the subject lies below the eye, along the frame's up axis. */
double shadow_ground_drop(const struct frame *frame, const struct gpu_scene *scene);
