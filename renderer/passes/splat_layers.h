/* The layers that the rasteriser draws. */
#pragma once

#include "renderer/passes/pass.h"

/* LAYER_CAPTURED, LAYER_SHADED and LAYER_NUMBERS, which are seldom asked for twice. */
extern const struct layer_pass color_layer_pass;
/* LAYER_SURFACE, which outlasts a change of light or material. */
extern const struct layer_pass geometry_layer_pass;

/* The address of the LAYER_CAPTURED in a layer that is `with_captured`. */
uint64_t splat_layer_captured_part(const struct bound_plan *bound, unsigned index);
