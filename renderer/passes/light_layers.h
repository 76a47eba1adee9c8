/* The layers of shaders/layout/light.h, but for shadow maps. */
#pragma once

#include "renderer/passes/pass.h"

extern const struct layer_pass sky_layer_pass, bounce_layer_pass, ambient_layer_pass,
    matte_layer_pass, ground_rays_layer_pass, ground_sky_layer_pass;
