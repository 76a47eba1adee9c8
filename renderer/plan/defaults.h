#pragma once

#include <jansson.h>

#include "renderer/plan/frame.h"

/* Whether a resolved frame has a value for it even where none was given. */
bool param_has_default(enum param_id id, const struct scene_info *scene);

/* A scene's `defaults`: an object from parameter names to the values that a request giving only
 * `params` is drawn with. Those with no such value (`camera`, `pose`, `fx`, `crop`, `env`,
 * stored materials and the like) are absent. `up` is an axis's name or else a vector, and colours
 * are RRGGBB. `cameras` may be NULL. */
json_t *frame_defaults_json(const struct frame_params *params, const struct scene_info *scene,
                            const struct camera_set *cameras, struct error *err);
