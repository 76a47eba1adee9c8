#include "renderer/plan/lights.h"

#include "renderer/base/srgb.h"

_Static_assert(EXTRA_LIGHT_LIMIT + 2 <= LIGHT_LIMIT, "the lamps, the main light and a map's sun");
_Static_assert(LIGHT_LIMIT < LAYER_LIMIT, "every light may cast");

/* Splats reach past the sphere that holds their centres. */
#define VIEW_MARGIN 1.1

/* About a texel a pixel. The camera has no say, so that one map serves every view. */
static int map_size(const struct frame *frame)
{
    int side =
        frame->camera.width > frame->camera.height ? frame->camera.width : frame->camera.height;
    return side <= 512 ? 512 : side <= 2560 ? 1024 : 2048;
}

/* Right and down in the upright frame turn smoothly with the light, so a sweep does not flicker. */
static struct m3 aim(const struct frame *frame, struct v3 towards)
{
    struct m3 upright = m3_load(frame->upright);
    struct v3 level = m3_apply(upright, towards), forward = v3_scale(towards, -1);
    struct v3 right =
        m3_apply(m3_transpose(upright), v3_from_angles(atan2(level.x, level.z) + M_PI / 2, 0));
    return (struct m3){{right, v3_cross(forward, right), forward}};
}

/* `towards` is the unit direction to the light. */
static struct layer_view shadow_view(const struct frame_plan *plan, struct v3 towards)
{
    const struct frame *frame = plan->frame;
    double range = frame->params.shadow_range;
    double half_width = VIEW_MARGIN * range + 3 * plan->instances[0].splat_size;
    int size = map_size(frame);
    struct layer_view view = {
        .camera = {.width = size,
                   .height = size,
                   .fx = size / (2 * half_width),
                   .fy = size / (2 * half_width),
                   .cx = size / 2.0,
                   .cy = size / 2.0,
                   .near = half_width / 2,
                   .lens.kind = LENS_ORTHOGRAPHIC},
        .caster_centre = v3_load(frame->params.target),
        .caster_radius = range,
    };
    m3_store(view.camera.axes, aim(frame, towards));
    v3_store(view.camera.eye, v3_add(view.caster_centre, v3_scale(towards, 2 * half_width)));
    return view;
}

/* The least of `up` . p over the ellipsoid in the part of a chunk's box that is in the subject's.
 */
static double chunk_floor(const struct chunk *chunk, const struct scene_info *scene,
                          const double up[3])
{
    double middle = 0, reach2 = 0;
    for (int i = 0; i < 3; i++) {
        double low = fmax(chunk->low[i] + scene->header.origin[i], scene->subject_min[i]);
        double high = fmin(chunk->high[i] + scene->header.origin[i], scene->subject_max[i]);
        if (low > high)
            return INFINITY;
        double reach = up[i] * (high - low) / 2;
        middle += up[i] * (high + low) / 2;
        reach2 += reach * reach;
    }
    return middle - sqrt(reach2);
}

/* How far the lowest point of the subject lies below the eye, along the frame's up axis. */
static double ground_drop(const struct frame *frame, const struct instance *instance)
{
    /* Heights in the world are `stored_up` . p plus a constant, for p as the file stores it. */
    struct v3 up = v3_load(frame->upright[1]), pivot = instance->pivot;
    struct v3 stored_up = m3_apply(m3_transpose(instance->model), up);
    double lowest = v3_dot(stored_up, v3_load(instance->info->centre)), axis[3];
    v3_store(axis, stored_up);
    for (uint32_t i = 0; i < instance->info->chunk_count; i++)
        lowest = fmin(lowest, chunk_floor(&instance->chunks[i], instance->info, axis));
    return v3_dot(up, v3_sub(v3_load(frame->camera.eye), pivot)) -
           (lowest - v3_dot(stored_up, pivot));
}

static bool shows_ground(const struct frame_plan *plan)
{
    return plan->frame->params.ground && plan->mode->may_show_ground;
}

static bool needs_shadows(const struct frame_plan *plan)
{
    return plan->mode->is_shadow || shows_ground(plan) ||
           (plan->frame->params.shadows && plan->mode->is_lit);
}

static void add_light(struct frame_plan *plan, struct plan_light light, bool casts)
{
    light.shadow_layer = NO_LAYER;
    if (casts) {
        struct plan_layer layer = {.kind = LAYER_SHADOW,
                                   .view = shadow_view(plan, light.direction)};
        light.shadow_layer = (int)frame_plan_add_layer(plan, layer);
    }
    plan->lights[plan->light_count++] = light;
}

static struct plan_light light_of(const struct extra_light *given)
{
    struct plan_light light = {.type = given->type,
                               .position = v3_load(given->position),
                               .direction = v3_load(given->direction),
                               .inner_angle = given->inner_angle,
                               .outer_angle = given->outer_angle};
    for (int i = 0; i < 3; i++)
        light.irradiance[i] = given->intensity * srgb_decode(given->color.rgb[i] / 255.0F);
    return light;
}

/* A request that names only other lights has no main one. So that it can still have shadows, the
 * first directional light then takes that place. */
static const struct extra_light *promoted_lamp(const struct frame_plan *plan)
{
    const struct frame_params *params = &plan->frame->params;
    if (params->intensity > 0 || param_given(params, PARAM_INTENSITY) || plan->mode->is_shadow ||
        !needs_shadows(plan))
        return NULL;
    for (int i = 0; i < params->lights.count; i++)
        if (params->lights.items[i].type == LIGHT_DIRECTIONAL)
            return &params->lights.items[i];
    return NULL;
}

static void add_main_light(struct frame_plan *plan, const struct extra_light *promoted)
{
    const struct frame_params *params = &plan->frame->params;
    struct extra_light light = {.color = params->light_color, .intensity = params->intensity};
    if (plan->mode->is_shadow) /* which is a share, whatever the light's strength */
        light = (struct extra_light){.color = {{255, 255, 255}}, .intensity = 1};
    v3_store(light.direction, v3_load(plan->frame->light));
    if (promoted)
        light = *promoted;
    add_light(plan, light_of(&light), needs_shadows(plan) && light.intensity > 0);
}

static void add_map(struct frame_plan *plan, const struct env_sun *sun)
{
    const struct frame_params *params = &plan->frame->params;
    double angle = params->env_rotation;
    plan->has_map = true;
    plan->map_from_world = m3_multiply(m3_turn((struct v3){0, 1, 0}, cos(angle), -sin(angle)),
                                       m3_load(plan->frame->upright));
    struct v3 in_map = {sun->direction[0], sun->direction[1], sun->direction[2]};
    struct plan_light light = {.type = LIGHT_DIRECTIONAL,
                               .direction = m3_apply(m3_transpose(plan->map_from_world), in_map),
                               .variance = sun->variance};
    for (int i = 0; i < 3; i++)
        light.irradiance[i] = sun->irradiance[i] * params->env_intensity;
    add_light(plan, light,
              needs_shadows(plan) && !plan->mode->is_shadow && sun->found &&
                  params->env_intensity > 0);
}

void plan_lights(struct frame_plan *plan, const struct env_sun *sun)
{
    const struct extra_lights *lamps = &plan->frame->params.lights;
    const struct extra_light *promoted = promoted_lamp(plan);
    add_main_light(plan, promoted);
    if (sun)
        add_map(plan, sun);
    for (int i = 0; i < lamps->count; i++)
        if (&lamps->items[i] != promoted)
            add_light(plan, light_of(&lamps->items[i]), false);
    if (shows_ground(plan))
        plan->ground_drop = fmax(ground_drop(plan->frame, &plan->instances[0]), 0);
}
