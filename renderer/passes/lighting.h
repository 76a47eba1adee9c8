/* Turns a plan's lights, map and material overrides into what shaders read. */
#pragma once

#include "renderer/passes/pass.h"

struct overrides lighting_overrides(const struct material_choice *choice);

/* A layer that has no address yet is given as null. */
void lighting_describe(const struct bound_plan *bound, struct lighting *lighting);

/* The address of the plan's layer of that kind, or 0. */
uint64_t bound_layer_of_kind(const struct bound_plan *bound, unsigned kind);
