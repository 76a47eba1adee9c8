#include "renderer/plan/defaults.h"

#include "renderer/params/param_value.h"

static bool has_default(enum param_id id, const struct scene_info *scene)
{
    switch (id) {
    case PARAM_SHADOW_RANGE:
    case PARAM_PITCH:
    case PARAM_DISTANCE:
    case PARAM_TARGET:
    case PARAM_FOV:
    case PARAM_NEAR:
    case PARAM_UP:
    case PARAM_ANTIALIAS:
    case PARAM_BACKGROUND:
        return true;
    case PARAM_ROUGHNESS:
    case PARAM_METALLIC:
        /* The ellipsoid stores the initial values; no one number stands for another scene's. */
        return !scene->header.has_materials || scene->kind == SCENE_ELLIPSOID;
    default:
        return param_table[id].initial != NULL;
    }
}

json_t *frame_defaults_json(const struct scene_info *scene, const struct camera_set *cameras)
{
    struct frame frame;
    struct error err;
    if (!frame_resolve(frame_params_initial(), scene, cameras, &frame, &err))
        return NULL;

    json_t *defaults = json_object();
    for (enum param_id id = 0; id < PARAM_COUNT; id++)
        if (has_default(id, scene) &&
            json_object_set_new(defaults, param_table[id].name,
                                param_write_json(&param_table[id], &frame.params)) != 0) {
            json_decref(defaults);
            return NULL;
        }
    return defaults;
}
