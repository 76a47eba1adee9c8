#include "renderer/plan/frame.h"

#include <string.h>

#include "renderer/base/geometry.h"
#include "renderer/params/rules.h"
#include "renderer/plan/modes.h"
#include "renderer/plan/view.h"
#include "renderer/scene/builtin.h"

static void resolve_look(struct frame_params *params, const struct scene_info *scene)
{
    bool is_capture = scene->kind == SCENE_FILE && !scene->header.has_materials;

    if (!param_given(params, PARAM_MODE) && is_capture)
        params->mode = MODE_CAPTURED;
    params_apply_default_rules(params);
    if (!param_given(params, PARAM_SHADING) && scene->kind == SCENE_ELLIPSOID)
        params->shading = SHADING_SPLAT;
    if (!param_given(params, PARAM_SHADOW_RANGE))
        params->shadow_range = scene_casting_range(scene, 0);
    if (!param_given(params, PARAM_SHADOWS) && scene->kind == SCENE_ELLIPSOID)
        params->shadows = false;
    if (!param_given(params, PARAM_ANTIALIAS))
        params->antialias = scene->header.antialiased;
    if (!param_given(params, PARAM_BACKGROUND)) {
        bool is_slate = modes[params->mode].is_on_slate && !params_ask_for_floats(params);
        params->background.kind = is_slate ? BACKGROUND_SLATE : BACKGROUND_COLOR;
    }
    /* A mask over white would be white all over. */
    if (format_is_array(params->format) && modes[params->mode].is_one_number)
        params->background = (struct background){.kind = BACKGROUND_COLOR};
}

static void resolve_model(struct frame *frame, const struct scene_info *scene)
{
    const struct frame_params *params = &frame->params;
    double phase = 2 * M_PI * params->time;
    struct v3 stretch =
        m3_apply(m3_diagonal(v3_load(params->scale)), builtin_stretch(scene, params->time));
    struct v3 up = v3_load(frame->upright[1]), centre = v3_load(scene->centre);
    struct m3 turn = m3_turn(up, cos(phase), sin(phase));
    /* It is stretched about its centre, and turned about its base. */
    struct v3 to_base = m3_apply(m3_diagonal(stretch), v3_sub(scene_base(scene, up), centre));
    v3_store(frame->centre, centre);
    v3_store(frame->place, v3_add(centre, v3_sub(to_base, m3_apply(turn, to_base))));
    m3_store(frame->turn, turn);
    v3_store(frame->stretch, stretch);
}

static void resolve_lights(struct frame *frame)
{
    struct frame_params *params = &frame->params;
    struct m3 to_world = m3_transpose(m3_load(frame->upright));
    v3_store(frame->light, m3_apply(to_world, v3_from_angles(params->azimuth, params->elevation)));
    for (int i = 0; i < params->lights.count; i++) {
        struct extra_light *light = &params->lights.items[i];
        if (light->by_angles)
            v3_store(light->direction,
                     m3_apply(to_world, v3_from_angles(light->azimuth, light->elevation)));
        else if (light->type != LIGHT_POINT)
            v3_store(light->direction, v3_unit(v3_load(light->direction)));
    }
}

static bool check_samples(const struct frame_params *params, struct error *err)
{
    int64_t columns = (int64_t)params->width * params->samples;
    int64_t rows = (int64_t)params->height * params->samples;
    if (columns * rows <= (int64_t)FRAME_SIDE_LIMIT * FRAME_SIDE_LIMIT)
        return true;
    return error_set_field(
        err, "samples", "%dx%d with samples=%d is past the limit of %dx%d samples a frame",
        params->width, params->height, params->samples, FRAME_SIDE_LIMIT, FRAME_SIDE_LIMIT);
}

static bool check_env(const struct frame_params *params, const struct scene_info *scene,
                      struct error *err)
{
    if (!scene->header.has_materials || strcmp(params->env, ENV_CAPTURED) != 0)
        return true;
    return error_set_field(err, "env",
                           "this scene stores its materials, so it has no captured light");
}

bool frame_resolve(const struct frame_params *params, const struct scene_info *scene,
                   const struct camera_set *cameras, struct frame *frame, struct error *err)
{
    memset(frame, 0, offsetof(struct frame, params));
    frame_params_copy(&frame->params, params);
    if (!view_resolve(scene, cameras, frame, err) || !check_samples(&frame->params, err) ||
        !check_env(params, scene, err))
        return false;
    resolve_look(&frame->params, scene);
    resolve_model(frame, scene);
    resolve_lights(frame);
    return true;
}

unsigned frame_channel_count(const struct frame *frame)
{
    const struct frame_params *params = &frame->params;
    bool is_float = params_ask_for_floats(params);
    if (modes[params->mode].is_one_number && (is_float || format_is_array(params->format)))
        return 1;
    return is_float || params->background.kind == BACKGROUND_TRANSPARENT ? 4 : 3;
}
