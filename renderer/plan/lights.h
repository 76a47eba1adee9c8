/* The part of a plan that is about light: the list of lights, their shadows and the ground. */
#pragma once

#include "renderer/plan/plan.h"

/* Needs the instances. `sun` is NULL without a map. */
void plan_lights(struct frame_plan *plan, const struct env_sun *sun);
