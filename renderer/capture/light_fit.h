/* Finds the light under which a capture was photographed: a sky, and a sun where there is one. */
#pragma once

#include "renderer/capture/sun_search.h"

/* In the samples' space, and in the units of shaders/layout/captured_light.h. */
struct fitted_light {
    float sky[SKY_LOBES], fill, tint[3];
    bool has_sun;
    struct v3 sun_direction;
    float sun[3];
    double sun_deviation; /* of its directions each way, in radians */
    double sun_share;     /* of all the light on the surface */
};

/* Chooses some of the pairs anew. */
bool light_fit(struct evidence *evidence, sun_tracer *trace, void *context,
               struct fitted_light *light, struct error *err);

/* Its radiance, but for the tint. */
float fitted_sky_along(const struct fitted_light *light, struct v3 direction);
