/* Finds a sun by its cast shadows: the direction whose shadows' edges best match the steps in
 * brightness between neighbouring samples. That does not depend on its strength or on the sky. */
#pragma once

#include "renderer/base/error.h"
#include "renderer/capture/evidence.h"

enum { SUN_ROUNDS = 10 }; /* the calls of the tracer */

/* Returns for each slot the directions from which light reaches it, a bit each; NULL on failure. */
typedef const uint32_t *sun_tracer(void *context, const struct v3 directions[SUN_TRIALS],
                                   struct error *err);

struct sun_match {
    struct v3 direction;
    bool is_wide;              /* wider than the true sun */
    double deviation;          /* of its directions each way, in radians */
    float significance;        /* in standard errors */
    float seen[LIGHT_SAMPLES]; /* the share of it that reaches each sample */
};

bool sun_search(const struct evidence *evidence, sun_tracer *trace, void *context,
                struct sun_match *best, struct error *err);
