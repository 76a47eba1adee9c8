/* Turns a plan's lights, map and material overrides into what shaders read. */
#pragma once

#include "renderer/passes/pass.h"

struct overrides lighting_overrides(const struct material_choice *choice);

/* A layer that has no address yet is given as null. */
void lighting_describe(const struct bound_plan *bound, struct lighting *lighting);
