/* Finds the sky shell, ceiling or backdrop that would hide a subject from a camera beyond it. */
#pragma once

#include "renderer/scene/info.h"
#include "renderer/scene/order.h"

/* Sets `sky_distance`, from the centre and the radius. */
bool sky_find(const struct records *records, const struct order *order, struct scene_info *info,
              struct error *err);
