/* The folder of uploads, DATA/uploads/USER/NAME, which several daemons may share. A file appears
 * whole and synced, or not at all. */
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>
#include <sys/stat.h>

#include "renderer/base/error.h"
#include "server/etag.h"

enum { STORE_USER_FILE_LIMIT = 4096 };

struct store;

/* Bytes; 0 is no limit. */
struct store_limits {
    uint64_t all, each_user;
    bool is_shared; /* without `each_user`, a user may then hold as much as is left free */
};

/* Makes the folders that are missing, and clears what a killed process left. */
struct store *store_open(const char *data, struct store_limits limits, struct error *err);
void store_close(struct store *store);
const char *store_folder(const struct store *store);

/* Both must be plain names. */
struct store_name {
    char user[NAME_MAX + 1], file[NAME_MAX + 1];
};

/* Of a stored file. It is the same for every daemon that shares the folder. */
struct etag store_etag(const struct stat *status);

struct store_usage {
    uint64_t all, own; /* bytes of all users, and of one */
    uint64_t own_files;
};

/* A file on its way in. The caller sets the first three members. */
struct draft {
    struct store *store;
    struct store_name name;
    struct conditions conditions;
    int fd;
    uint64_t size;             /* written so far */
    uint64_t reserved;         /* what it may grow to without asking again */
    uint64_t replaced;         /* the size of the file that it takes the place of */
    struct store_usage stored; /* when it began */
    char temporary[32];        /* its name until it is committed; empty while it has none */
    LIST_ENTRY(draft) link;
};

/* After a success, the draft must be closed. */
bool draft_open(struct draft *draft, uint64_t expected_size, struct error *err);
bool draft_write(struct draft *draft, const void *data, size_t size, struct error *err);
bool draft_commit(struct draft *draft, bool *replaced, struct etag *etag, struct error *err);
void draft_close(struct draft *draft);

bool store_remove(struct store *store, const struct store_name *name,
                  const struct conditions *conditions, struct error *err);
