/* What a command draws with when there is no server: a device, with one scene and map on it. */
#pragma once

#include "server/catalog/catalog.h"
#include "server/cli/render_plan.h"

struct studio {
    struct catalog *catalog;
    struct renderer *renderer;
    struct catalog_hold hold;
};

/* `studio` starts as all zeros, and is closed even after a failure. Finishes the plan's request. */
bool studio_open(struct studio *studio, const struct options *options, struct render_plan *plan,
                 struct error *err);
void studio_close(struct studio *studio);

/* For a progress bar, with an open studio as its context. */
const char *studio_preparing(const void *context, double *share);
