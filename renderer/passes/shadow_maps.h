/* What each light sees of a transport's surfels. */
#pragma once

#include "renderer/passes/pass.h"

/* `index` is that of a LAYER_SHADOW. */
struct shadow_map shadow_map_describe(const struct bound_plan *bound, unsigned index);

extern const struct layer_pass shadow_layer_pass;
