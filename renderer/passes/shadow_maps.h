/* What each light sees of a transport's surfels. */
#pragma once

#include "renderer/passes/pass.h"

/* The light must have a shadow layer. `depths` is that layer's address, once it has one. */
struct shadow_map shadow_map_describe(const struct bound_plan *bound,
                                      const struct plan_light *light);

extern const struct layer_pass shadow_layer_pass;
