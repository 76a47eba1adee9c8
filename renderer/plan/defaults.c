#include "renderer/plan/defaults.h"

#include "renderer/params/param_value.h"

json_t *frame_defaults_json(const struct scene_info *scene, const struct camera_set *cameras)
{
    struct frame frame;
    struct error err;
    if (!frame_resolve(frame_params_initial(), scene, cameras, &frame, &err))
        return NULL;
    uint64_t shown = PARAM_BIT(PARAM_SHADOW_RANGE) | PARAM_BIT(PARAM_PITCH) |
                     PARAM_BIT(PARAM_DISTANCE) | PARAM_BIT(PARAM_TARGET) | PARAM_BIT(PARAM_FOV) |
                     PARAM_BIT(PARAM_NEAR) | PARAM_BIT(PARAM_UP) | PARAM_BIT(PARAM_ANTIALIAS) |
                     PARAM_BIT(PARAM_BACKGROUND);
    for (int id = 0; id < PARAM_COUNT; id++)
        shown |= param_table[id].initial ? PARAM_BIT(id) : 0;
    /* The ellipsoid stores the initial values; no one number stands for another scene's. */
    if (scene->header.has_materials && scene->kind != SCENE_ELLIPSOID)
        shown &= ~(PARAM_BIT(PARAM_ROUGHNESS) | PARAM_BIT(PARAM_METALLIC));

    json_t *defaults = json_object();
    for (int id = 0; id < PARAM_COUNT; id++)
        if ((shown & PARAM_BIT(id)) &&
            json_object_set_new(defaults, param_table[id].name,
                                param_write_json(&param_table[id], &frame.params)) != 0) {
            json_decref(defaults);
            return NULL;
        }
    return defaults;
}
