#pragma once

#include "renderer/passes/pass.h"
#include "shaders/layout/ground.h"

/* Where the plan shows no ground, only a negative opacity is set. */
struct ground ground_describe(const struct bound_plan *bound);
