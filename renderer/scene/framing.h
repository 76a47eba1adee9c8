/* Finds a scene's subject among its floaters and its sky. */
#pragma once

#include "renderer/scene/surface.h"

/* Sets the centre, the radius and the subject's box. They move and scale with the scene. */
bool framing_find(const struct records *records, const struct order *order, struct scene_info *info,
                  struct error *err);

/* Sets `bases` and `floor_heights`, once up is known. */
bool framing_find_bases(const struct records *records, const struct order *order,
                        const struct surface *surface, struct scene_info *info, struct error *err);
