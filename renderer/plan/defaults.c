#include "renderer/plan/defaults.h"

#include <stdlib.h>

#include "renderer/params/lists.h"
#include "renderer/params/param_value.h"

bool param_has_default(enum param_id id, const struct scene_info *scene)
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
        /* The ellipsoid stores the initial values; no one number stands for another scene's. */
        return scene->kind == SCENE_ELLIPSOID;
    case PARAM_SPECULAR:
        return scene->header.has_materials;
    case PARAM_METALLIC:
        return !scene->header.has_materials || scene->kind == SCENE_ELLIPSOID;
    default:
        return param_table[id].initial != NULL;
    }
}

static json_t *value_json(const struct param *param, const struct frame_params *params)
{
    if (!param_is_list(param))
        return param_write_json(param, params);
    char *text = list_write_text(param, params);
    json_t *value = json_string(text);
    free(text);
    return value;
}

json_t *frame_defaults_json(const struct frame_params *params, const struct scene_info *scene,
                            const struct camera_set *cameras, struct error *err)
{
    struct frame frame;
    if (!frame_resolve(params, scene, cameras, &frame, err))
        return NULL;

    json_t *defaults = json_object();
    for (enum param_id id = 0; id < PARAM_COUNT; id++)
        if ((param_given(params, id) || param_has_default(id, scene)) &&
            json_object_set_new(
                defaults, param_table[id].name,
                value_json(&param_table[id], param_given(params, id) ? params : &frame.params)) !=
                0) {
            json_decref(defaults);
            error_out_of_memory(err);
            return NULL;
        }
    return defaults;
}
