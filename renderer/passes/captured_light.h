/* Fits a capture's own light, over its transport. Both builders take a transport_key. */
#pragma once

#include "renderer/capture/light_fit.h"
#include "renderer/resources/derived.h"

struct prepared_capture {
    struct captured_light layout; /* but for `strength` */
    struct fitted_light fitted;
    struct m3 upright; /* from the grid to the frame of maps and azimuths */
};

extern const struct derived_builder captured_light_builder;
/* That light as a map. Its layout is a struct gpu_env. */
extern const struct derived_builder captured_map_builder;
