/* Turns at holding a whole scene or map in host memory, which bound how many are. */
#pragma once

#include <stdint.h>

#include "renderer/base/error.h"

struct catalog;

enum { READER_LIMIT = 3 };

/* Under the catalogue's lock. */
struct claim {
    uint64_t user;  /* as claim_user gives it; 0 for nobody in particular */
    bool withdrawn; /* nobody waits for it any more */
};

struct readers {
    unsigned count;
    bool taken[READER_LIMIT];
    uint64_t users[READER_LIMIT];
};

/* Accepts NULL. */
uint64_t claim_user(const char *name);

/* Waits for a turn. The last free one is kept for a user who has none. A claim that is withdrawn
 * meanwhile fails with ERROR_CANCELLED. */
bool catalog_begin_reading(struct catalog *catalog, const struct claim *claim, unsigned *turn,
                           struct error *err);
void catalog_end_reading(struct catalog *catalog, unsigned turn);
