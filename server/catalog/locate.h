/* From an id to its files. */
#pragma once

#include "server/catalog/runs.h"

#define SOG_INDEX "meta.json"
#define STREAMED_SOG_INDEX "lod-meta.json"

enum location_kind { LOCATION_FILE, LOCATION_RUN, LOCATION_SOG };

/* It points into itself, and so is never copied. */
struct location {
    enum location_kind kind;
    struct path folder;
    struct checkpoints files; /* under `folder`; only a run has more than one */

    /* The folders whose cameras and view.json are the scene's, the nearest first. */
    size_t home_count;
    struct path homes[2];
    /* The run above a PATH that is a checkpoint. Like the folder of a single file, it is not
     * served: only files with the usual names are taken from it. */
    struct root run_root;
    char run_folder[PATH_MAX];
};

/* Whether a file is served as this kind. One given as a PATH is a scene unless it is a map, so
 * that a wrong one is told what it is. */
bool file_has_kind(const struct root *root, const char *name, enum catalog_kind kind);

/* After a success, the location must be freed. */
bool locate(const struct roots *roots, enum catalog_kind kind, const char *id,
            struct location *found, struct error *err);
void location_free(struct location *location);

/* The files that make a folder one scene, if any do. `entries` are the folder's. Free `files` also
 * after a failure. */
bool locate_in_folder(const struct path *folder, const json_t *entries, enum location_kind *kind,
                      struct checkpoints *files, struct error *err);

/* The name of a file that goes with a single file: a.ply gives "a" and then `ending`, and so does
 * a.compressed.ply unless it has one of its own. False for a folder, and where the name would be
 * too long. */
bool location_namesake(const struct location *location, const char *ending,
                       char name[NAME_MAX + 1]);
