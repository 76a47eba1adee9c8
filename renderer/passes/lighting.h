/* Turns a frame's lights, map and material overrides into what shaders read. */
#pragma once

#include "renderer/passes/environment.h"
#include "renderer/passes/gpu_scene.h"
#include "renderer/passes/raster_view.h"
#include "shaders/layout/lighting.h"

enum { SHADOW_MAP_LIMIT = 2 }; /* the main light and a map's sun */

struct shadow_plan {
    unsigned count;
    struct raster_view views[SHADOW_MAP_LIMIT];
    uint64_t maps[SHADOW_MAP_LIMIT]; /* the caller fills in each view's LAYER_SHADOW */
};

/* `env` may be NULL in both. */
void lighting_plan_shadows(const struct frame *frame, const struct gpu_scene *scene,
                           const struct gpu_env *env, struct shadow_plan *plan);
void lighting_describe(const struct frame *frame, const struct gpu_scene *scene,
                       const struct gpu_env *env, const struct shadow_plan *plan,
                       struct lighting *lighting);
