/* Fits the strengths and colours of a light to the evidence, by gradient descent. */
#pragma once

#include "renderer/capture/evidence.h"

/* Places in `logs`. */
enum {
    LOG_SKY = 0,
    LOG_FILL = SKY_LOBES,
    LOG_TINT,
    LOG_SUN = LOG_TINT + 3,
    LOG_COUNT = LOG_SUN + 3
};

struct light_model {
    float logs[LOG_COUNT];
    float sunlit[LIGHT_SAMPLES]; /* the share of a facing surface's sunlight that each sample has */
    float pair_weights[LIGHT_SAMPLES][PARTNERS];
};

/* Lessens how unlike the pairs' base colours are, and how unlikely the light is in itself. */
void model_descend(const struct evidence *evidence, struct light_model *model, unsigned steps);

/* Of all the light on the samples. */
float model_sun_share(const struct evidence *evidence, const struct light_model *model);
