#include "renderer/passes/lighting.h"

#include "renderer/base/srgb.h"
#include "renderer/passes/shadows.h"

_Static_assert(EXTRA_LIGHT_LIMIT == LIGHTING_EXTRA_LIMIT, "shaders hold every light");

static bool is_lit(int mode)
{
    return mode <= MODE_SPECULAR;
}

static bool shows_ground(const struct frame_params *params)
{
    return params->ground &&
           (is_lit(params->mode) || params->mode == MODE_CAPTURED || params->mode == MODE_SHADOW);
}

static bool needs_shadows(const struct frame_params *params)
{
    return params->mode == MODE_SHADOW || shows_ground(params) ||
           (params->shadows && is_lit(params->mode));
}

static bool main_light_casts(const struct frame_params *params)
{
    return needs_shadows(params) && (params->intensity > 0 || params->mode == MODE_SHADOW);
}

void lighting_plan_shadows(const struct frame *frame, const struct gpu_scene *scene,
                           const struct gpu_env *env, struct shadow_plan *plan)
{
    (void)env;
    *plan = (struct shadow_plan){0};
    if (main_light_casts(&frame->params))
        shadow_view_place(frame, &scene->info, frame->light, &plan->views[plan->count++]);
}

static void linear_color(struct srgb8 color, double intensity, float linear[3])
{
    for (int i = 0; i < 3; i++)
        linear[i] = intensity * srgb_decode(color.rgb[i] / 255.0F);
}

static struct lamp describe_lamp(const struct extra_light *light, const double eye[3])
{
    bool is_near = light->type != LIGHT_DIRECTIONAL;
    struct lamp lamp = {.is_near = is_near, .cone_offset = 1};
    linear_color(light->color, light->intensity, lamp.irradiance);
    for (int i = 0; i < 3; i++)
        lamp.place[i] = is_near ? light->position[i] - eye[i] : light->direction[i];
    if (light->type == LIGHT_SPOT) {
        double edge = fmax(cos(light->inner_angle) - cos(light->outer_angle), 1e-6);
        lamp.cone_offset = -cos(light->outer_angle) / edge;
        for (int i = 0; i < 3; i++)
            lamp.cone[i] = light->direction[i] / edge;
    }
    return lamp;
}

static void describe_overrides(const struct frame_params *params, struct lighting *lighting)
{
    lighting->roughness = param_given(params, PARAM_ROUGHNESS) ? params->roughness : -1;
    lighting->metallic = param_given(params, PARAM_METALLIC) ? params->metallic : -1;
    lighting->base_color[0] = -1;
    if (param_given(params, PARAM_BASE_COLOR))
        linear_color(params->base_color, 1, lighting->base_color);
}

void lighting_describe(const struct frame *frame, const struct gpu_scene *scene,
                       const struct gpu_env *env, const struct shadow_plan *plan,
                       struct lighting *lighting)
{
    (void)env;
    const struct frame_params *params = &frame->params;
    *lighting = (struct lighting){.mode = params->mode, .lamp_count = params->lights.count};
    describe_overrides(params, lighting);

    linear_color(params->light_color, params->intensity, lighting->main_light.irradiance);
    for (int i = 0; i < 3; i++)
        lighting->main_light.direction[i] = frame->light[i];
    for (int i = 0; i < params->lights.count; i++)
        lighting->lamps[i] = describe_lamp(&params->lights.items[i], frame->camera.eye);
    if (main_light_casts(params))
        shadow_map_describe(frame, &scene->info, &plan->views[0], plan->maps[0],
                            &lighting->main_light.shadow);
    if (shows_ground(params)) {
        lighting->ground.drop = fmax(shadow_ground_drop(frame, scene), 0);
        for (int i = 0; i < 3; i++)
            lighting->ground.up[i] = frame->upright[1][i];
    }
    lighting->features =
        (params->lights.count ? FEATURE_EXTRA_LIGHTS : 0) | (plan->count ? FEATURE_SHADOWS : 0);
}
