#include "renderer/passes/splat_layers.h"

#include "renderer/base/numbers.h"
#include "renderer/passes/lighting.h"
#include "renderer/passes/projection.h"
#include "renderer/passes/raster.h"
#include "renderer/passes/shade.h"

static uint64_t size_of_kind(unsigned kind, const struct frame_camera *camera)
{
    uint64_t words = kind == LAYER_SURFACE ? 6 : 4;
    return round_up(words * WORD * camera->width * camera->height, sizeof(GPU_VEC4));
}

static uint64_t layer_size(const struct bound_plan *bound, unsigned index)
{
    const struct plan_layer *layer = &bound->plan->layers[index];
    return size_of_kind(layer->kind, &layer->camera) +
           (layer->with_captured ? size_of_kind(LAYER_CAPTURED, &layer->camera) : 0);
}

uint64_t splat_layer_captured_part(const struct bound_plan *bound, unsigned index)
{
    return bound->layers[index] + size_of_kind(LAYER_SURFACE, &bound->plan->layers[index].camera);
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
    if (plan->layers[index].with_captured)
        target.captured = splat_layer_captured_part(bound, index);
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
