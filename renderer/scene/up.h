/* Judges from the splats which way is up. */
#pragma once

#include "renderer/scene/info.h"
#include "renderer/scene/order.h"

/* Replaces the format's habit in `info->header.up` where the evidence is clear. `info` must be
 * framed. */
bool up_judge(const struct records *records, const struct order *order, struct scene_info *info,
              struct error *err);
