/* Numbers, colours, lights and objects on their way from one key to the next. */
#pragma once

#include "renderer/plan/curve.h"
#include "renderer/plan/frame.h"

/* Refuses two keys with no way between them. Both are resolved. */
bool between_check(const struct frame *from, const struct frame *to, struct error *err);

/* `params` starts as the earlier key's, unresolved, and keeps whatever cannot change gradually. */
void between_keys(const struct curve_place *place, const struct frame keys[CURVE_POINTS],
                  const struct scene_info *scene, struct frame_params *params);
