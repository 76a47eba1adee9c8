#include "renderer/passes/lighting.h"

#include "renderer/base/srgb.h"
#include "renderer/passes/gpu_vectors.h"

/* Shadows are as soft as those of a lamp at least this large, as a deviation in radians. */
#define LEAST_SOFTNESS 0.01F

static struct shadow_map describe_shadow(const struct bound_plan *bound,
                                         const struct plan_light *source)
{
    const struct frame_plan *plan = bound->plan;
    const struct plan_layer *layer = &plan->layers[source->shadow_layer];
    const struct pinhole *view = &layer->view.camera;
    struct shadow_map map = {
        .depths = bound->layers[source->shadow_layer],
        .texels_per_unit = view->fx,
        .thickness = 1 + 1.5 * plan->instances[layer->instance].splat_size * view->fx,
        .softness = fmaxf(sqrtf(source->variance), LEAST_SOFTNESS),
        .size = view->width,
    };
    struct m3 to_texels =
        m3_multiply(m3_diagonal((struct v3){view->fx, view->fx, view->fx}), m3_load(view->axes));
    struct v3 eye =
        m3_apply(to_texels, v3_sub(v3_load(plan->frame->camera.eye), v3_load(view->eye)));
    gpu_store_matrix(map.from_world, to_texels);
    gpu_store_vector(map.eye, v3_add(eye, (struct v3){view->cx, view->cy, 0}));
    return map;
}

static struct light describe_light(const struct bound_plan *bound, const struct plan_light *source)
{
    bool is_near = source->type != LIGHT_DIRECTIONAL;
    struct light light = {.is_near = is_near, .variance = source->variance, .cone_offset = 1};
    for (int i = 0; i < 3; i++)
        light.irradiance[i] = source->irradiance[i];
    struct v3 eye = v3_load(bound->plan->frame->camera.eye);
    gpu_store_vector(light.place, is_near ? v3_sub(source->position, eye) : source->direction);
    if (source->type == LIGHT_SPOT) {
        double edge = fmax(cos(source->inner_angle) - cos(source->outer_angle), 1e-6);
        light.cone_offset = -cos(source->outer_angle) / edge;
        gpu_store_vector(light.cone, v3_scale(source->direction, 1 / edge));
    }
    if (source->shadow_layer != NO_LAYER)
        light.shadow = describe_shadow(bound, source);
    return light;
}

static void describe_overrides(const struct frame_params *params, struct lighting *lighting)
{
    lighting->roughness = param_given(params, PARAM_ROUGHNESS) ? params->roughness : -1;
    lighting->metallic = param_given(params, PARAM_METALLIC) ? params->metallic : -1;
    lighting->base_color[0] = -1;
    for (int i = 0; i < 3 && param_given(params, PARAM_BASE_COLOR); i++)
        lighting->base_color[i] = srgb_decode(params->base_color.rgb[i] / 255.0F);
}

void lighting_describe(const struct bound_plan *bound, struct lighting *lighting)
{
    const struct frame_plan *plan = bound->plan;
    const struct frame_params *params = &plan->frame->params;
    *lighting = (struct lighting){.ground.drop = plan->ground_drop,
                                  .light_count = plan->light_count,
                                  .scene_receives = params->shadows || plan->mode->is_shadow,
                                  .mode = params->mode};
    describe_overrides(params, lighting);
    gpu_store_vector(lighting->ground.up, v3_load(plan->frame->upright[1]));
    for (unsigned i = 0; i < plan->light_count; i++) {
        lighting->lights[i] = describe_light(bound, &plan->lights[i]);
        if (plan->lights[i].shadow_layer != NO_LAYER)
            lighting->features |= FEATURE_SHADOWS;
    }
    if (plan->has_map) {
        lighting->features |= FEATURE_MAP;
        lighting->map = bound->env->layout;
        lighting->map.intensity = params->env_intensity;
        gpu_store_matrix(lighting->map.from_world, plan->map_from_world);
    }
    if (plan->light_count > (plan->has_map ? 2 : 1))
        lighting->features |= FEATURE_EXTRA_LIGHTS;
}
