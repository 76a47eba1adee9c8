#include "renderer/passes/lighting.h"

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
        light.shadow = shadow_map_describe(bound, source->shadow_layer);
    return light;
}

struct overrides lighting_overrides(const struct material_choice *choice)
{
    struct overrides overrides = {
        .roughness = choice->roughness, .metallic = choice->metallic, .specular = choice->specular};
    gpu_store_vector(overrides.base_color, v3_load(choice->base_color));
    gpu_store_vector(overrides.albedo_scale, v3_load(choice->albedo_scale));
    return overrides;
}

static bool may_have_mirrors(const struct frame_plan *plan)
{
    bool may = false;
    for (unsigned i = 0; i < plan->instance_count; i++) {
        const struct instance *instance = &plan->instances[i];
        double roughness = instance->material.roughness;
        may |= roughness >= 0 ? roughness < SATIN_ROUGHNESS : instance->info->header.has_materials;
    }
    return may && plan->scene_receives && plan->mode->is_lit;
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
    const struct derived *staged = bound->instances[0].derived[DERIVED_STAGED_LIGHT];
    lighting->captured = staged ? *(const struct captured_light *)staged->layout : capture->layout;
    if (plan->objects_shadow != NO_LAYER)
        lighting->objects_shadow = shadow_map_describe(bound, plan->objects_shadow);
    lighting->captured.strength = plan->frame->params.delight;
    lighting->keeps_highlights = plan->keeps_highlights;
    lighting->map_sun = plan->map_sun;
    for (int i = 0; i < 3 && plan->map_is_captured; i++)
        lighting->fill[i] =
            capture->layout.fill * capture->layout.tint[i] * plan->frame->params.env_intensity;
}

void lighting_describe(const struct bound_plan *bound, struct lighting *lighting)
{
    const struct frame_plan *plan = bound->plan;
    const struct prepared_transport *transport = bound_transport(bound);
    struct lighting_space space = lighting_space_of(bound);
    *lighting = (struct lighting){
        .ambient = plan->ambient == NO_LAYER ? 0 : bound->layers[plan->ambient],
        .radiance = bound_layer_of_kind(bound, LAYER_BOUNCE),
        .overrides = lighting_overrides(&plan->instances[0].material),
        .scale = space.scale,
        .light_count = plan->light_count,
        .features = (transport ? FEATURE_SHADOWS : 0) | (plan->map_shines ? FEATURE_MAP : 0) |
                    (may_have_mirrors(plan) ? FEATURE_MIRRORS : 0) |
                    (frame_plan_has_objects(plan) ? FEATURE_OBJECTS : 0),
        .scene_receives = plan->scene_receives,
        .mode = plan->frame->params.mode,
        .is_capture = !plan->instances[0].info->header.has_materials};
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
