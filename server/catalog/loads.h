/* The queue of loads, which bounds how many run at once and the host memory that they take. */
#pragma once

#include <stdint.h>

#include "renderer/base/error.h"

struct catalog;

enum { LOAD_SLOTS = 3 };

/* Who waits for a load. Under the catalogue's lock. */
struct asker {
    uint64_t user; /* as load_user gives it; 0 for nobody in particular */
    bool has_gone;
};

/* The caller sets `asker`, which must last as long as the load may wait. */
struct load {
    const struct asker *asker;
    uint64_t user;       /* when it began */
    uint64_t host_bytes; /* reserved */
};

struct loads {
    unsigned count;
    struct load *running[LOAD_SLOTS];
    uint64_t host_limit;
};

/* Accepts NULL. */
uint64_t load_user(const char *name);
/* Half of the memory of the machine or container. */
uint64_t loads_default_host_limit(void);

/* Needs the lock. What the running loads have reserved. */
uint64_t loads_host_bytes(const struct loads *loads);

/* These two wait, and fail with ERROR_CANCELLED if the asker goes meanwhile. */

/* The last free slot is kept for a user who has none. */
bool load_begin(struct catalog *catalog, struct load *load, struct error *err);
/* Call it once. More than the limit is refused at once. */
bool load_reserve(struct catalog *catalog, struct load *load, uint64_t host_bytes,
                  struct error *err);
void load_end(struct catalog *catalog, struct load *load);
