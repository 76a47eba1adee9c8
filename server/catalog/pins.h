/* Waiting for one scene or map, and taking hold of it. */
#pragma once

#include "server/catalog/state.h"

/* One thing that a query needs, as of the time when it was asked. */
struct need {
    enum catalog_kind kind;
    const char *id;
    bool on_gpu;
    double asked;
};

struct waiting {
    const struct catalog_progress *progress;
    double reported;
    const struct catalog_query *query;
};

/* These three need the lock, which the first two let go while they wait. */

bool pin_take(struct catalog *catalog, const struct need *need, struct waiting *waiting,
              struct catalog_pin *pin, struct error *err);
/* Waits a little for the catalogue to change. Fails if it stops, or if the asker has gone. */
bool waiting_nap(struct catalog *catalog, const struct waiting *waiting, struct error *err);
/* Only if there is nothing to wait for. */
bool pin_if_current(struct entry *entry, const struct need *need, struct catalog_pin *pin);

/* Leaves it all zeros. It may have the lock only if that has been held since the pin was taken. */
void pin_release(struct catalog_pin *pin);
