/* Turns a plan's lights, map and material overrides into what shaders read. */
#pragma once

#include "renderer/passes/pass.h"

/* The shadow layers must have their addresses. */
void lighting_describe(const struct bound_plan *bound, struct lighting *lighting);
