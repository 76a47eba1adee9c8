#include "renderer/passes/lighting.h"

#include "renderer/base/srgb.h"
#include "renderer/passes/shadows.h"

_Static_assert(EXTRA_LIGHT_LIMIT == LIGHTING_EXTRA_LIMIT, "shaders hold every light");

/* Shadows are as soft as those of a lamp at least this large, as a deviation in radians. */
#define LEAST_SOFTNESS 0.01F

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

static bool map_sun_casts(const struct frame_params *params, const struct gpu_env *env)
{
    return needs_shadows(params) && params->mode != MODE_SHADOW && env && env->sun.found &&
           params->env_intensity > 0;
}

/* By rows: the upright frame, then the map's rotation undone. */
static void map_from_world(const struct frame *frame, double axes[3][3])
{
    double c = cos(frame->params.env_rotation), s = sin(frame->params.env_rotation);
    for (int i = 0; i < 3; i++) {
        axes[0][i] = c * frame->upright[0][i] - s * frame->upright[2][i];
        axes[1][i] = frame->upright[1][i];
        axes[2][i] = s * frame->upright[0][i] + c * frame->upright[2][i];
    }
}

static void sun_in_world(const struct frame *frame, const struct env_sun *sun, double direction[3])
{
    double axes[3][3];
    map_from_world(frame, axes);
    for (int i = 0; i < 3; i++)
        direction[i] = axes[0][i] * sun->direction[0] + axes[1][i] * sun->direction[1] +
                       axes[2][i] * sun->direction[2];
}

void lighting_plan_shadows(const struct frame *frame, const struct gpu_scene *scene,
                           const struct gpu_env *env, struct shadow_plan *plan)
{
    *plan = (struct shadow_plan){0};
    if (main_light_casts(&frame->params))
        shadow_view_place(frame, &scene->info, frame->light, &plan->views[plan->count++]);
    if (map_sun_casts(&frame->params, env)) {
        double direction[3];
        sun_in_world(frame, &env->sun, direction);
        shadow_view_place(frame, &scene->info, direction, &plan->views[plan->count++]);
    }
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

static void describe_map(const struct frame *frame, const struct gpu_env *env,
                         struct lighting *lighting)
{
    double axes[3][3], sun[3];
    map_from_world(frame, axes);
    sun_in_world(frame, &env->sun, sun);
    lighting->map = env->layout;
    lighting->map.intensity = frame->params.env_intensity;
    lighting->map_sun.variance = env->sun.variance;
    for (int i = 0; i < 3; i++) {
        lighting->map_sun.direction[i] = sun[i];
        lighting->map_sun.irradiance[i] = env->sun.irradiance[i] * frame->params.env_intensity;
        for (int row = 0; row < 3; row++)
            lighting->map.from_world[i][row] = axes[row][i];
    }
}

static void describe_shadows(const struct frame *frame, const struct gpu_scene *scene,
                             const struct shadow_plan *plan, struct lighting *lighting)
{
    for (unsigned i = 0; i < plan->count; i++) {
        bool is_main = i == 0 && main_light_casts(&frame->params);
        struct sun *light = is_main ? &lighting->main_light : &lighting->map_sun;
        shadow_map_describe(frame, &scene->info, &plan->views[i], plan->maps[i], &light->shadow);
        light->shadow.softness = fmaxf(sqrtf(light->variance), LEAST_SOFTNESS);
    }
    if (shows_ground(&frame->params)) {
        lighting->ground.drop = fmax(shadow_ground_drop(frame, scene), 0);
        for (int i = 0; i < 3; i++)
            lighting->ground.up[i] = frame->upright[1][i];
    }
}

void lighting_describe(const struct frame *frame, const struct gpu_scene *scene,
                       const struct gpu_env *env, const struct shadow_plan *plan,
                       struct lighting *lighting)
{
    const struct frame_params *params = &frame->params;
    *lighting = (struct lighting){
        .mode = params->mode,
        .lamp_count = params->lights.count,
        .features = (params->lights.count ? FEATURE_EXTRA_LIGHTS : 0) |
                    (plan->count ? FEATURE_SHADOWS : 0) | (env ? FEATURE_MAP : 0),
    };
    describe_overrides(params, lighting);
    for (int i = 0; i < 3; i++) {
        lighting->main_light.direction[i] = frame->light[i];
        lighting->main_light.irradiance[i] = 1; /* MODE_SHADOW is a share, whatever the intensity */
    }
    if (params->mode != MODE_SHADOW)
        linear_color(params->light_color, params->intensity, lighting->main_light.irradiance);
    for (int i = 0; i < params->lights.count; i++)
        lighting->lamps[i] = describe_lamp(&params->lights.items[i], frame->camera.eye);
    if (env)
        describe_map(frame, env, lighting);
    describe_shadows(frame, scene, plan, lighting);
}
