/* Takes hold of several scenes at once.
 *
 * Requests that each held some scenes while they waited for room for more would wait for one
 * another. So the scenes are brought to the GPU one by one without being held, and are then pinned
 * together. Meanwhile they are the last to be evicted; if one goes all the same, it starts again.
 */
#pragma once

#include "server/catalog/pins.h"

/* Fills one all-zero pin for each id, or none. `*blamed` becomes the index of the scene that
 * failed, or `count` if it was no one's fault. */
bool gather_scenes(struct catalog *catalog, const char *const *ids, size_t count,
                   struct waiting *waiting, struct catalog_pin *pins, size_t *blamed,
                   struct error *err);
