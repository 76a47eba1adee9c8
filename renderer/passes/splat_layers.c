#include "renderer/passes/splat_layers.h"

#include "renderer/passes/lighting.h"
#include "renderer/passes/projection.h"
#include "renderer/passes/raster.h"
#include "renderer/passes/shade.h"

static uint64_t layer_size(const struct bound_plan *bound, unsigned index)
{
    const struct plan_layer *layer = &bound->plan->layers[index];
    uint64_t words = layer->kind == LAYER_SURFACE ? 6 : 4;
    return words * sizeof(uint32_t) * layer->view.camera.width * layer->view.camera.height;
}

static uint64_t working_memory(const struct gpu *gpu, const struct bound_plan *bound,
                               unsigned index)
{
    struct projection view;
    projection_describe(bound, index, &view);
    return raster_least_memory(gpu, &view);
}

static bool append_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                       struct error *err)
{
    struct projection view;
    projection_describe(bound, index, &view);
    return bytes_append(key, &view, sizeof view, err);
}

static bool record_layer(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                         struct error *err)
{
    const struct frame_plan *plan = bound->plan;
    struct raster_target target = {.layer = bound->layers[index]};
    struct lighting lighting;
    struct display display;
    projection_describe(bound, index, &target.view);
    if (plan->layers[index].kind == LAYER_SHADED) {
        lighting_describe(bound, &lighting);
        target.lighting = &lighting;
    }
    if (frame_plan_output_that_is(plan, index)) {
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
