/* The layers that the rasteriser draws. */
#pragma once

#include "renderer/passes/pass.h"

/* LAYER_CAPTURED and LAYER_SHADED, which are seldom asked for twice. */
extern const struct layer_pass color_layer_pass;
/* LAYER_SURFACE and LAYER_SHADOW, which outlast a change of light or of camera. */
extern const struct layer_pass geometry_layer_pass;
