/* Searches the served folders. */
#pragma once

#include <stdatomic.h>

#include "server/catalog/roots.h"

/* Arrays, which the caller owns. NULL means that memory ran out. */
struct scan_result {
    /* {"id": ...}: the PATHs in order, each sorted by name, then the built-in ones, then uploads.
     */
    json_t *lists[CATALOG_KINDS];
    json_t *starting;   /* {"id": ...} for each run that has no checkpoint yet */
    json_t *unreadable; /* {"id": ..., "error": ...} for each folder that could not be searched */
};

/* Gives up once `stopped` is set. */
struct scan_result scan_all(const struct roots *roots, const atomic_bool *stopped);
void scan_result_free(struct scan_result *result);

/* The first scene given, else the first built-in one. */
bool scan_default_scene(const struct roots *roots, char id[ID_SIZE], struct error *err);

bool folder_is_scene(const struct path *folder);
