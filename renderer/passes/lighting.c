#include "renderer/passes/lighting.h"

#include "renderer/base/srgb.h"
#include "renderer/passes/gpu_vectors.h"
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

/* A request that names only other lights has no main one. So that it can still have shadows, the
 * first directional light then takes that place. */
static const struct extra_light *stand_in(const struct frame_params *params)
{
    if (params->intensity > 0 || param_given(params, PARAM_INTENSITY) ||
        params->mode == MODE_SHADOW || !needs_shadows(params))
        return NULL;
    for (int i = 0; i < params->lights.count; i++)
        if (params->lights.items[i].type == LIGHT_DIRECTIONAL)
            return &params->lights.items[i];
    return NULL;
}

static struct extra_light main_light(const struct frame *frame)
{
    const struct frame_params *params = &frame->params;
    if (stand_in(params))
        return *stand_in(params);
    struct extra_light light = {.color = params->light_color, .intensity = params->intensity};
    if (params->mode == MODE_SHADOW) /* which is a share, whatever the light's strength */
        light = (struct extra_light){.color = {{255, 255, 255}}, .intensity = 1};
    v3_store(light.direction, v3_load(frame->light));
    return light;
}

static bool main_light_casts(const struct frame *frame)
{
    return needs_shadows(&frame->params) && main_light(frame).intensity > 0;
}

static bool map_sun_casts(const struct frame_params *params, const struct gpu_env *env)
{
    return needs_shadows(params) && params->mode != MODE_SHADOW && env && env->sun.found &&
           params->env_intensity > 0;
}

static struct m3 map_from_world(const struct frame *frame)
{
    double angle = frame->params.env_rotation;
    return m3_multiply(m3_turn((struct v3){0, 1, 0}, cos(angle), -sin(angle)),
                       m3_load(frame->upright));
}

static struct v3 sun_in_world(const struct frame *frame, const struct env_sun *sun)
{
    return m3_apply(m3_transpose(map_from_world(frame)),
                    (struct v3){sun->direction[0], sun->direction[1], sun->direction[2]});
}

void lighting_plan_shadows(const struct frame *frame, const struct gpu_scene *scene,
                           const struct gpu_env *env, struct shadow_plan *plan)
{
    *plan = (struct shadow_plan){0};
    struct extra_light light = main_light(frame);
    if (main_light_casts(frame))
        plan->views[plan->count++] = shadow_view(frame, &scene->info, v3_load(light.direction));
    if (map_sun_casts(&frame->params, env))
        plan->views[plan->count++] =
            shadow_view(frame, &scene->info, sun_in_world(frame, &env->sun));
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
    lighting->map = env->layout;
    lighting->map.intensity = frame->params.env_intensity;
    gpu_store_matrix(lighting->map.from_world, map_from_world(frame));
    gpu_store_vector(lighting->map_sun.direction, sun_in_world(frame, &env->sun));
    lighting->map_sun.variance = env->sun.variance;
    for (int i = 0; i < 3; i++)
        lighting->map_sun.irradiance[i] = env->sun.irradiance[i] * frame->params.env_intensity;
}

static void describe_shadows(const struct frame *frame, const struct gpu_scene *scene,
                             const struct shadow_plan *plan, struct lighting *lighting)
{
    for (unsigned i = 0; i < plan->count; i++) {
        bool is_main = i == 0 && main_light_casts(frame);
        struct sun *light = is_main ? &lighting->main_light : &lighting->map_sun;
        shadow_map_describe(frame, &scene->info, &plan->views[i], plan->maps[i], &light->shadow);
        light->shadow.softness = fmaxf(sqrtf(light->variance), LEAST_SOFTNESS);
    }
    lighting->scene_receives = frame->params.shadows || frame->params.mode == MODE_SHADOW;
    if (shows_ground(&frame->params)) {
        lighting->ground.drop = fmax(shadow_ground_drop(frame, scene), 0);
        gpu_store_vector(lighting->ground.up, v3_load(frame->upright[1]));
    }
}

static void describe_lights(const struct frame *frame, struct lighting *lighting)
{
    struct extra_light light = main_light(frame);
    linear_color(light.color, light.intensity, lighting->main_light.irradiance);
    gpu_store_vector(lighting->main_light.direction, v3_load(light.direction));
    const struct extra_lights *others = &frame->params.lights;
    for (int i = 0; i < others->count; i++)
        if (&others->items[i] != stand_in(&frame->params))
            lighting->lamps[lighting->lamp_count++] =
                describe_lamp(&others->items[i], frame->camera.eye);
}

void lighting_describe(const struct frame *frame, const struct gpu_scene *scene,
                       const struct gpu_env *env, const struct shadow_plan *plan,
                       struct lighting *lighting)
{
    *lighting = (struct lighting){.mode = frame->params.mode};
    describe_overrides(&frame->params, lighting);
    describe_lights(frame, lighting);
    if (env)
        describe_map(frame, env, lighting);
    describe_shadows(frame, scene, plan, lighting);
    lighting->features = (lighting->lamp_count ? FEATURE_EXTRA_LIGHTS : 0) |
                         (plan->count ? FEATURE_SHADOWS : 0) | (env ? FEATURE_MAP : 0);
}
