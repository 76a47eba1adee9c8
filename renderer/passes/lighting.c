#include "renderer/passes/lighting.h"

#include "renderer/base/srgb.h"
#include "renderer/passes/captured_light.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/lighting_space.h"
#include "renderer/passes/shadow_maps.h"

static void describe_lamp(const struct frame *frame, const struct lighting_space *space,
                          const struct plan_light *source, struct light *light)
{
    gpu_store_vector(light->place, space_position(space, source->position));
    for (int i = 0; i < 3; i++)
        light->irradiance[i] *= space->scale * space->scale;
    light->radius *= space->scale;
    struct v3 axis = space_direction(space, source->direction);
    if (source->type == LIGHT_SPOT) {
        double edge = fmax(cos(source->inner_angle) - cos(source->outer_angle), 1e-6);
        light->cone_offset = -cos(source->outer_angle) / edge;
        gpu_store_vector(light->cone, v3_scale(axis, 1 / edge));
    } else if (source->type == LIGHT_AREA) {
        struct m3 axes = axes_towards(frame, source->direction);
        double width = source->size[0] * space->scale, height = source->size[1] * space->scale;
        light->cone_offset = 0;
        light->radius = sqrt(width * height / M_PI);
        gpu_store_vector(light->cone, axis);
        gpu_store_vector(light->half_width,
                         v3_scale(space_direction(space, axes.rows[0]), width / 2));
        gpu_store_vector(light->half_height,
                         v3_scale(space_direction(space, axes.rows[1]), height / 2));
    }
}

static struct light describe_light(const struct bound_plan *bound,
                                   const struct lighting_space *space,
                                   const struct plan_light *source)
{
    struct light light = {.type = source->type, .radius = source->size[0] / 2, .cone_offset = 1};
    for (int i = 0; i < 3; i++)
        light.irradiance[i] = source->irradiance[i];
    if (source->type == LIGHT_DIRECTIONAL)
        gpu_store_vector(light.place, space_direction(space, source->direction));
    else
        describe_lamp(bound->plan->frame, space, source, &light);
    if (source->shadow_layer != NO_LAYER)
        light.shadow = shadow_map_describe(bound, source);
    return light;
}

static struct overrides describe_overrides(const struct frame_params *params)
{
    struct overrides overrides = {
        .base_color = {-1},
        .roughness = param_given(params, PARAM_ROUGHNESS) ? params->roughness : -1,
        .metallic = param_given(params, PARAM_METALLIC) ? params->metallic : -1,
        .specular = param_given(params, PARAM_SPECULAR) ? params->specular : -1};
    gpu_store_vector(overrides.albedo_scale, v3_load(params->albedo_scale));
    for (int i = 0; i < 3 && param_given(params, PARAM_BASE_COLOR); i++)
        overrides.base_color[i] = srgb_decode(params->base_color.rgb[i] / 255.0F);
    return overrides;
}

static bool may_have_mirrors(const struct frame_plan *plan)
{
    const struct frame_params *params = &plan->frame->params;
    if (!plan->scene_receives || !plan->mode->is_lit)
        return false;
    return param_given(params, PARAM_ROUGHNESS) ? params->roughness < SATIN_ROUGHNESS
                                                : plan->instances[0].info->header.has_materials;
}

static void describe_map(const struct bound_plan *bound, const struct lighting_space *space,
                         struct environment *map)
{
    *map = bound->env->layout;
    map->intensity = bound->plan->frame->params.env_intensity;
    gpu_store_matrix(map->from_world,
                     m3_multiply(bound->plan->map_from_world, m3_transpose(space->from_world)));
}

static void describe_captured_light(const struct bound_plan *bound, struct lighting *lighting)
{
    const struct frame_plan *plan = bound->plan;
    const struct prepared_capture *capture =
        bound->instances[0].derived[DERIVED_CAPTURED_LIGHT]->layout;
    lighting->features |= FEATURE_CAPTURED | (plan->is_matte ? FEATURE_MATTE : 0);
    lighting->captured = capture->layout;
    lighting->captured.strength = plan->frame->params.delight;
    lighting->keeps_highlights = plan->keeps_highlights;
    lighting->map_sun = plan->map_sun;
    for (int i = 0; i < 3 && plan->map_is_captured; i++)
        lighting->fill[i] =
            capture->layout.fill * capture->layout.tint[i] * plan->frame->params.env_intensity;
}

uint64_t bound_layer_of_kind(const struct bound_plan *bound, unsigned kind)
{
    int index = frame_plan_find_layer(bound->plan, kind);
    return index == NO_LAYER ? 0 : bound->layers[index];
}

void lighting_describe(const struct bound_plan *bound, struct lighting *lighting)
{
    const struct frame_plan *plan = bound->plan;
    const struct prepared_transport *transport = bound_transport(bound);
    struct lighting_space space = lighting_space_of(bound);
    *lighting = (struct lighting){
        .ambient = bound_layer_of_kind(bound, plan->is_matte ? LAYER_MATTE : LAYER_AMBIENT),
        .radiance = bound_layer_of_kind(bound, LAYER_BOUNCE),
        .overrides = describe_overrides(&plan->frame->params),
        .scale = space.scale,
        .light_count = plan->light_count,
        .features = (transport ? FEATURE_SHADOWS : 0) | (plan->map_shines ? FEATURE_MAP : 0) |
                    (may_have_mirrors(plan) ? FEATURE_MIRRORS : 0),
        .scene_receives = plan->scene_receives,
        .mode = plan->frame->params.mode};
    gpu_store_matrix(lighting->from_world, space.from_world);
    gpu_store_vector(lighting->eye, space_position(&space, v3_load(plan->frame->camera.eye)));
    for (unsigned i = 0; i < plan->light_count; i++) {
        lighting->lights[i] = describe_light(bound, &space, &plan->lights[i]);
        if (plan->lights[i].type != LIGHT_DIRECTIONAL)
            lighting->features |= FEATURE_LAMPS;
    }
    if (transport)
        lighting->transport = transport->layout;
    if (plan->takes_light_out)
        describe_captured_light(bound, lighting);
    if (plan->has_map)
        describe_map(bound, &space, &lighting->map);
}
