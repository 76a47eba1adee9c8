/* From an id to its file. */
#pragma once

#include "server/catalog/roots.h"

#define TRAINED_FILE "point_cloud.ply"
#define CHECKPOINTS_FOLDER "point_cloud"
#define SOG_INDEX "meta.json"

struct location {
    struct path file;
    int fd; /* the caller closes it */
    struct stat status;
    bool is_folder; /* the id names `folder`, which is one scene */
    struct path folder;
};

/* Whether a file is served as this kind. One given as a PATH is a scene unless it is a map, so
 * that a wrong one is told what it is. */
bool file_has_kind(const struct root *root, const char *name, enum catalog_kind kind);

bool locate(const struct roots *roots, enum catalog_kind kind, const char *id,
            struct location *found, struct error *err);

/* The file that makes a folder one scene. Any meta.json is taken for that of a SOG. */
bool locate_in_folder(const struct path *folder, struct location *found, struct error *err);
