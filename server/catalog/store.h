/* The folder of uploads, DATA/uploads/USER/NAME, which several daemons may share. A file appears
 * whole and synced, or not at all. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "renderer/base/error.h"

struct store;

/* Makes the folders that are missing, and clears what a killed process left. A `quota` of 0 is no
 * limit. */
struct store *store_open(const char *data, uint64_t quota, struct error *err);
void store_close(struct store *store);
const char *store_folder(const struct store *store);

/* Both must be plain names. */
struct store_name {
    char user[NAME_MAX + 1], file[NAME_MAX + 1];
};

/* A file on its way in. The caller sets the first three members. */
struct draft {
    struct store *store;
    struct store_name name;
    bool keep_existing;
    int fd;
    uint64_t size;
    uint64_t room;      /* what the quota left when it began */
    char temporary[32]; /* its name until it is committed; empty while it has none */
};

/* After a success, the draft must be closed. */
bool draft_open(struct draft *draft, uint64_t expected_size, struct error *err);
bool draft_write(struct draft *draft, const void *data, size_t size, struct error *err);
bool draft_commit(struct draft *draft, bool *replaced, struct error *err);
void draft_close(struct draft *draft);

bool store_remove(struct store *store, const struct store_name *name, struct error *err);
