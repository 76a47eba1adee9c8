/* Judges from the splats which way is up. */
#pragma once

#include "renderer/scene/surface.h"

/* Replaces the format's habit in `header->up` where the evidence is clear. */
bool up_judge(const struct surface *surface, struct splat_header *header, struct error *err);
