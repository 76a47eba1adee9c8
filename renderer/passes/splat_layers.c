#include "renderer/passes/splat_layers.h"

#include "renderer/passes/lighting.h"
#include "renderer/passes/projection.h"
#include "renderer/passes/raster.h"
#include "renderer/passes/shade.h"

static uint64_t layer_size(const struct bound_plan *bound, unsigned index)
{
    const struct plan_layer *layer = &bound->plan->layers[index];
    uint64_t words = layer->kind == LAYER_SURFACE ? 6 : 4;
    return words * sizeof(uint32_t) * layer->camera.width * layer->camera.height;
}

static uint64_t working_memory(const struct gpu *gpu, const struct bound_plan *bound,
                               unsigned index)
{
    struct projection views[INSTANCE_LIMIT];
    projection_describe(bound, index, views);
    return raster_least_memory(gpu, &views[0]);
}

static bool append_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                       struct error *err)
{
    struct projection views[INSTANCE_LIMIT];
    projection_describe(bound, index, views);
    bool made = bytes_append(key, views, bound->plan->instance_count * sizeof *views, err);
    /* Addresses recur, once what lay there is gone. */
    for (unsigned i = 1; made && i < bound->plan->instance_count; i++) {
        const struct derived *materials = bound->instances[i].derived[DERIVED_MATERIALS];
        const uint64_t serials[] = {bound->instances[i].scene->serial,
                                    materials ? materials->serial : 0};
        made = bytes_append(key, serials, sizeof serials, err);
    }
    return made;
}

static bool record_layer(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                         struct error *err)
{
    const struct frame_plan *plan = bound->plan;
    struct projection views[INSTANCE_LIMIT];
    projection_describe(bound, index, views);
    struct raster_target target = {.view = views[0],
                                   .objects = views + 1,
                                   .object_count = plan->instance_count - 1,
                                   .layer = bound->layers[index]};
    struct lighting lighting;
    struct display display;
    if (plan->layers[index].kind == LAYER_SHADED) {
        lighting_describe(bound, &lighting);
        target.lighting = &lighting;
    }
    if (frame_plan_layer_is_pixels(plan, index)) {
        display = shade_describe_display(plan);
        target.display = &display;
    }
    return raster_draw(bound->raster, job, &target, err);
}

const struct layer_pass color_layer_pass = {.phase = PHASE_SPLAT,
                                            .size = layer_size,
                                            .working_memory = working_memory,
                                            .record = record_layer};
const struct layer_pass geometry_layer_pass = {.phase = PHASE_SPLAT,
                                               .size = layer_size,
                                               .working_memory = working_memory,
                                               .key = append_key,
                                               .record = record_layer};
