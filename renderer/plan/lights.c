#include "renderer/plan/lights.h"

#include <string.h>

#include "renderer/base/srgb.h"

_Static_assert(EXTRA_LIGHT_LIMIT + 2 <= LIGHT_LIMIT, "the lamps, the main light and a map's sun");
_Static_assert(LIGHT_LIMIT + 7 <= LAYER_LIMIT, "every light may cast");

static bool needs_transport(const struct frame_plan *plan)
{
    return plan->scene_receives || plan->shows_ground || plan->map_is_captured;
}

static struct transport_key key_of(const struct instance *instance, struct v3 stretch,
                                   const double *crop, double range, double headroom)
{
    struct transport_key key = {.range = range, .headroom = headroom};
    double largest = v3_largest(stretch);
    v3_store(key.stretch,
             (struct v3){stretch.x / largest, stretch.y / largest, stretch.z / largest});
    m3_store(key.upright, instance->upright);
    for (int i = 0; i < 6; i++)
        key.crop[i] = crop ? crop[i] : i < 3 ? -INFINITY : INFINITY;
    return key;
}

static bool takes_light_out_of(const struct frame_plan *plan, const struct instance *instance)
{
    return !instance->info->header.has_materials && plan->frame->params.shadows &&
           (plan->mode->is_lit || plan->mode->is_estimated);
}

/* An object's light is fitted to its whole scene, which is what it was photographed in. */
static void ask_for_objects(struct frame_plan *plan, bool are_staged)
{
    for (unsigned i = 1; i < plan->instance_count; i++) {
        struct instance *instance = &plan->instances[i];
        const struct scene_info *info = instance->info;
        instance->key = key_of(instance, (struct v3){1, 1, 1}, NULL, scene_casting_range(info, 0),
                               info->headroom);
        instance->needs[DERIVED_MATERIALS] = takes_light_out_of(plan, instance);
        if (are_staged || instance->needs[DERIVED_MATERIALS])
            instance->needs[DERIVED_NORMALS] = !info->header.has_normals;
    }
}

/* All that a crop keeps casts, though it may lie far from the subject. */
static double range_of_object(const struct instance *instance)
{
    const struct scene_info *info = instance->info;
    double farthest = 0;
    for (int i = 0; instance->crop && i < 3; i++)
        farthest = hypot(farthest,
                         fmax(info->centre[i] - fmax(instance->crop[i], info->bounds_min[i]),
                              fmin(instance->crop[3 + i], info->bounds_max[i]) - info->centre[i]));
    return scene_casting_range(info, farthest);
}

static void stage_objects(struct frame_plan *plan)
{
    struct instance *main = plan->instances, *end = main + plan->instance_count;
    double widest = main->key.range * m3_longest_row(main->shape);
    for (struct instance *object = main + 1; object < end; object++) {
        object->casting_range = range_of_object(object);
        widest = fmax(widest, object->casting_range * m3_longest_row(object->shape));
    }
    for (struct instance *object = main + 1; object < end; object++)
        object->is_remote = v3_length(object->offset) > STAGE_DISTANCE_LIMIT * widest;
}

static void ask_for_derived(struct frame_plan *plan)
{
    const struct frame_params *params = &plan->frame->params;
    bool is_staged = frame_plan_has_objects(plan) &&
                     (plan->shows_ground || (plan->scene_receives && !plan->mode->is_estimated));
    ask_for_objects(plan, is_staged);
    if (!needs_transport(plan))
        return;
    struct instance *main = &plan->instances[0];
    main->key = key_of(main, v3_load(plan->frame->stretch), main->crop, params->shadow_range,
                       param_given(params, PARAM_SHADOW_RANGE) ? 0 : main->info->headroom);
    bool *needs = main->needs;
    needs[DERIVED_NORMALS] = !main->info->header.has_normals;
    needs[DERIVED_CAPTURED_MAP] = plan->map_is_captured;
    needs[DERIVED_CAPTURED_LIGHT] = plan->map_is_captured || plan->takes_light_out;
    needs[DERIVED_TRANSPORT] = needs[DERIVED_CAPTURED_LIGHT] || !is_staged;
    needs[DERIVED_STAGE] = is_staged;
    needs[DERIVED_STAGED_LIGHT] = is_staged && plan->takes_light_out;
    if (is_staged)
        stage_objects(plan);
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
    if (luminance(light.irradiance) == 0)
        return;
    plan->map_sun = plan->light_count;
    add_light(plan, light, true);
    struct plan_layer layer = {.kind = LAYER_SHADOW, .light = plan->map_sun, .is_of_objects = true};
    if (plan->keeps_highlights && frame_plan_has_objects(plan))
        plan->objects_shadow = (int)frame_plan_add_layer(plan, layer);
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
static unsigned add_layer_of_light(struct frame_plan *plan, unsigned kind)
{
    return frame_plan_add_layer(
        plan, (struct plan_layer){.kind = kind, .inputs = (1U << plan->layer_count) - 1});
}

static bool has_estimated_coat(const struct frame_plan *plan, const struct instance *instance)
{
    return takes_light_out_of(plan, instance) && instance->material.roughness < 0 &&
           instance->material.metallic < 0;
}

/* With `shadows` off a capture keeps its light, whose shading stands in for the occlusion. */
static void plan_captured_light(struct frame_plan *plan)
{
    const struct frame_params *params = &plan->frame->params;
    const struct mode *mode = plan->mode;
    const struct instance *main = &plan->instances[0];
    bool is_capture = !main->info->header.has_materials;
    bool shows_map =
        mode->is_lit || plan->shows_ground || params->background.kind == BACKGROUND_ENV;
    plan->takes_light_out = takes_light_out_of(plan, main);
    plan->map_is_captured = is_capture && shows_map && strcmp(params->env, ENV_CAPTURED) == 0;
    plan->keeps_highlights = plan->map_is_captured && has_estimated_coat(plan, main) &&
                             mode->is_lit && main->material.base_color[0] < 0 &&
                             main->material.specular < 0;
    plan->is_matte = true;
    for (unsigned i = 0; i < plan->instance_count; i++)
        plan->is_matte = plan->is_matte && has_estimated_coat(plan, &plan->instances[i]);
}

void plan_lights(struct frame_plan *plan, const struct env_sun *sun)
{
    const struct frame_params *params = &plan->frame->params;
    const struct mode *mode = plan->mode;
    plan->map_sun = LIGHT_LIMIT;
    plan->ambient = plan->objects_shadow = NO_LAYER;
    plan->shows_ground = params->ground && mode->may_show_ground;
    plan_captured_light(plan);
    plan->scene_receives = plan->takes_light_out || mode->is_shadow || mode->is_occlusion ||
                           (mode->is_lit && params->shadows);
    ask_for_derived(plan);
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
        plan->ambient = (int)add_layer_of_light(plan, plan->is_matte ? LAYER_MATTE : LAYER_AMBIENT);
    }
    if (plan->shows_ground && plan->map_shines) {
        unsigned rays = frame_plan_add_layer(plan, (struct plan_layer){.kind = LAYER_GROUND_RAYS});
        uint32_t inputs = 1U << rays | 1U << sky;
        frame_plan_add_layer(plan, (struct plan_layer){.kind = LAYER_GROUND_SKY, .inputs = inputs});
    }
}
