/* Finds the ceiling of a capture whose subject is a whole room. It would keep every light out. */
#pragma once

#include "renderer/scene/info.h"
#include "renderer/scene/order.h"

/* Sets `headroom`, from the centre and the radius. */
void ceiling_find(const struct records *records, const struct order *order,
                  struct scene_info *info);
