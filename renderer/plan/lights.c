#include "renderer/plan/lights.h"

#include <string.h>

#include "renderer/base/srgb.h"

_Static_assert(EXTRA_LIGHT_LIMIT + 2 <= LIGHT_LIMIT, "the lamps, the main light and a map's sun");
_Static_assert(LIGHT_LIMIT + 6 <= LAYER_LIMIT, "every light may cast");

static bool needs_transport(const struct frame_plan *plan)
{
    return plan->scene_receives || plan->shows_ground || plan->map_is_captured;
}

/* Asks for every kind from the transport up to `last`. */
static void ask_for_derived(const struct frame *frame, struct instance *instance, int last)
{
    struct v3 stretch = instance->stretch;
    struct transport_key key = {
        .range = frame->params.shadow_range,
        .headroom = param_given(&frame->params, PARAM_SHADOW_RANGE) ? 0 : instance->info->headroom};
    double largest = fmax(fmax(stretch.x, stretch.y), stretch.z);
    v3_store(key.stretch,
             (struct v3){stretch.x / largest, stretch.y / largest, stretch.z / largest});
    memcpy(key.upright, frame->upright, sizeof key.upright);
    for (int i = 0; i < 6; i++)
        key.crop[i] = instance->crop ? instance->crop[i] : i < 3 ? -INFINITY : INFINITY;
    for (int kind = DERIVED_TRANSPORT; kind <= last; kind++) {
        memcpy(instance->derived[kind].key, &key, sizeof key);
        instance->derived[kind].is_needed = true;
    }
    instance->derived[DERIVED_NORMALS].is_needed = !instance->info->header.has_normals;
}

static void add_light(struct frame_plan *plan, struct plan_light light, bool casts)
{
    if (luminance(light.irradiance) == 0)
        return;
    light.shadow_layer = NO_LAYER;
    if (casts && needs_transport(plan)) {
        struct plan_layer layer = {.kind = LAYER_SHADOW, .light = plan->light_count};
        light.shadow_layer = (int)frame_plan_add_layer(plan, layer);
    }
    plan->lights[plan->light_count++] = light;
}

static void add_given_light(struct frame_plan *plan, const struct extra_light *given)
{
    struct plan_light light = {.type = given->type,
                               .position = v3_load(given->position),
                               .direction = v3_load(given->direction),
                               .size = {given->size[0], given->size[1]},
                               .inner_angle = given->inner_angle,
                               .outer_angle = given->outer_angle};
    for (int i = 0; i < 3; i++)
        light.irradiance[i] = given->intensity * srgb_decode(given->color.rgb[i] / 255.0F);
    add_light(plan, light, given->shadows);
}

static void add_main_light(struct frame_plan *plan, struct srgb8 color, double intensity)
{
    struct extra_light light = {.color = color,
                                .intensity = intensity,
                                .size = {plan->frame->params.light_size},
                                .shadows = true};
    v3_store(light.direction, v3_load(plan->frame->light));
    add_given_light(plan, &light);
}

static void place_map(struct frame_plan *plan)
{
    double angle = plan->frame->params.env_rotation;
    plan->has_map = true;
    plan->map_from_world = m3_multiply(m3_turn((struct v3){0, 1, 0}, cos(angle), -sin(angle)),
                                       m3_load(plan->frame->upright));
}

static void add_sun(struct frame_plan *plan, const struct env_sun *sun)
{
    struct v3 in_map = {sun->direction[0], sun->direction[1], sun->direction[2]};
    /* An even disc is four deviations wide. */
    struct plan_light light = {.type = LIGHT_DIRECTIONAL,
                               .direction = m3_apply(m3_transpose(plan->map_from_world), in_map),
                               .size = {4 * sqrtf(sun->variance)}};
    for (int i = 0; i < 3; i++)
        light.irradiance[i] = sun->irradiance[i] * plan->frame->params.env_intensity;
    if (luminance(light.irradiance) > 0)
        plan->map_sun = plan->light_count;
    add_light(plan, light, true);
}

static void add_lights(struct frame_plan *plan, const struct env_sun *sun)
{
    const struct frame_params *params = &plan->frame->params;
    add_main_light(plan, params->light_color, params->intensity);
    if (sun)
        add_sun(plan, sun);
    for (int i = 0; i < params->lights.count; i++)
        add_given_light(plan, &params->lights.items[i]);
}

/* Each reads all the layers before it. */
static void add_layer_of_light(struct frame_plan *plan, unsigned kind)
{
    frame_plan_add_layer(
        plan, (struct plan_layer){.kind = kind, .inputs = (1U << plan->layer_count) - 1});
}

/* With `shadows` off a capture keeps its light, whose shading stands in for the occlusion. */
static void plan_captured_light(struct frame_plan *plan)
{
    const struct frame_params *params = &plan->frame->params;
    const struct mode *mode = plan->mode;
    bool is_capture = !plan->instances[0].info->header.has_materials;
    bool shows_map =
        mode->is_lit || plan->shows_ground || params->background.kind == BACKGROUND_ENV;
    plan->takes_light_out = is_capture && params->shadows && (mode->is_lit || mode->is_estimated);
    plan->map_is_captured = is_capture && shows_map && strcmp(params->env, ENV_CAPTURED) == 0;
    plan->is_matte = plan->takes_light_out && !param_given(params, PARAM_ROUGHNESS) &&
                     !param_given(params, PARAM_METALLIC);
    plan->keeps_highlights = plan->map_is_captured && plan->is_matte && mode->is_lit &&
                             !param_given(params, PARAM_BASE_COLOR) &&
                             !param_given(params, PARAM_SPECULAR);
}

void plan_lights(struct frame_plan *plan, const struct env_sun *sun)
{
    const struct frame_params *params = &plan->frame->params;
    const struct mode *mode = plan->mode;
    plan->map_sun = LIGHT_LIMIT;
    plan->shows_ground = params->ground && mode->may_show_ground;
    plan_captured_light(plan);
    plan->scene_receives = plan->takes_light_out || mode->is_shadow || mode->is_occlusion ||
                           (mode->is_lit && params->shadows);
    if (needs_transport(plan))
        ask_for_derived(plan->frame, &plan->instances[0],
                        plan->map_is_captured   ? DERIVED_CAPTURED_MAP
                        : plan->takes_light_out ? DERIVED_CAPTURED_LIGHT
                                                : DERIVED_TRANSPORT);
    if (sun)
        place_map(plan);

    /* These show a share or a material, whatever the lights are. */
    plan->map_shines = sun && !mode->is_shadow && !mode->is_occlusion && !mode->is_estimated;
    unsigned sky = 0;
    if (plan->map_shines && needs_transport(plan))
        sky = frame_plan_add_layer(plan, (struct plan_layer){.kind = LAYER_SKY});
    if (mode->is_shadow)
        add_main_light(plan, (struct srgb8){{255, 255, 255}}, 1);
    else if (!mode->is_occlusion && !mode->is_estimated)
        add_lights(plan, sun);

    if (plan->scene_receives) {
        add_layer_of_light(plan, LAYER_BOUNCE);
        add_layer_of_light(plan, plan->is_matte ? LAYER_MATTE : LAYER_AMBIENT);
    }
    if (plan->shows_ground && plan->map_shines) {
        unsigned rays = frame_plan_add_layer(plan, (struct plan_layer){.kind = LAYER_GROUND_RAYS});
        uint32_t inputs = 1U << rays | 1U << sky;
        frame_plan_add_layer(plan, (struct plan_layer){.kind = LAYER_GROUND_SKY, .inputs = inputs});
    }
}
