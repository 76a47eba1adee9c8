/* Places a frame's scenes. */
#pragma once

#include "renderer/plan/plan.h"

/* Fills in all of the instances but the derived data that they need. */
void plan_instances(struct frame_plan *plan);
