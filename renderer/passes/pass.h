/* What passes are given, and how the runner sees one that makes a layer. */
#pragma once

#include "renderer/plan/plan.h"
#include "renderer/resources/derived.h"
#include "renderer/resources/gpu_env.h"

struct raster;

struct bound_instance {
    const struct gpu_scene *scene;
    const struct derived *derived[DERIVED_KIND_COUNT]; /* NULL where it is not needed */
};

/* A plan, with the place on the device of all that it names. */
struct bound_plan {
    const struct frame_plan *plan;
    struct bound_instance instances[INSTANCE_LIMIT];
    const struct gpu_env *env;    /* NULL without a map */
    uint64_t layers[LAYER_LIMIT]; /* addresses, set in order */
    struct raster *raster;
};

/* The address of the plan's layer of that kind, or 0. */
static inline uint64_t bound_layer_of_kind(const struct bound_plan *bound, unsigned kind)
{
    int index = frame_plan_find_layer(bound->plan, kind);
    return index == NO_LAYER ? 0 : bound->layers[index];
}

/* `index` is the layer's, in the plan. */
struct layer_pass {
    enum phase phase;
    uint64_t (*size)(const struct bound_plan *bound, unsigned index);
    /* The least that drawing it takes besides, which later layers use again. May be NULL. */
    uint64_t (*working_memory)(const struct gpu *gpu, const struct bound_plan *bound,
                               unsigned index);
    /* Appends all that decides the contents, with no unset byte. The runner adds the serials of the
     * scene and the keys of the layer's inputs. NULL for a layer that is never cached. */
    bool (*key)(const struct bound_plan *bound, unsigned index, struct bytes *key,
                struct error *err);
    /* The inputs may hold any bits: if splatting one overflowed, all that follows is done again. */
    bool (*record)(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                   struct error *err);
};
