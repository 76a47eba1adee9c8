/* The parameter table as JSON and as Markdown. The caller owns the JSON; NULL means no memory. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "renderer/frame/camera_set.h"
#include "renderer/frame/param_table.h"
#include "renderer/scene/info.h"

/* A JSON Schema of one value: `type`, `description`, and where they apply `minimum` (or
 * `exclusiveMinimum`), `maximum`, `enum`, `pattern`, `items` and `default`. Beside them:
 *   x-group     the row's group
 *   x-kind      integer, number, angle, vector, scale, pose, direction, boolean, word, color,
 *               background, text or lights
 *   x-words     the words that a direction or a background may also be
 *   x-default   words on a default that depends on the scene or on other parameters
 *   x-relights  true if naming it turns a capture from `captured` to `combined` */
json_t *param_schema(const struct param *param);

/* A scene's `defaults`: an object from parameter names to the values that a request naming only
 * the scene is drawn with. Those with no such value (`camera`, `pose`, `fx`, `crop`, `env`,
 * stored materials and the like) are absent. `up` is an axis's name or else a vector, and colours
 * are RRGGBB. `cameras` may be NULL. */
json_t *frame_defaults_json(const struct scene_info *scene, const struct camera_set *cameras);

/* Writes docs/parameters.md. */
void param_table_write_markdown(FILE *out);
