#pragma once

#include "renderer/env/light.h"

/* Moves a small, dominant source from the texels into `light->sun`. Their sum stays the same. */
void env_take_out_sun(struct env_light *light);
