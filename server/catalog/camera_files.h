/* The camera files that belong to a scene. */
#pragma once

#include <stdatomic.h>

#include "renderer/camera/camera_set.h"
#include "server/catalog/locate.h"

enum { CAMERA_FILES_LIMIT = 64 };

/* A JSON file or a COLMAP model. It never changes, and is shared by a scene's snapshots. */
struct camera_file {
    atomic_uint references;
    char name[NAME_MAX + 1];
    uint64_t stamp, digest;
    struct camera_set *set;
    struct error fault; /* if there is no set; ERROR_NOT_FOUND for other JSON */
};

struct camera_files {
    size_t count;
    struct camera_file *items[CAMERA_FILES_LIMIT];
    const struct camera_file *standard; /* the default set, or NULL */
};

/* Reads the default set from any path: a JSON file, a COLMAP model or one of its files, or a folder
 * that holds cameras as a scene's does. On failure the files must still be released. */
bool camera_files_read_path(const char *path, struct camera_files *files, struct error *err);

/* Adds a scene's own to `files`, reusing those of `before` that have not changed. Fails only where
 * the system does; the files must then still be released. */
bool camera_files_read(const struct location *scene, const struct camera_files *before,
                       struct camera_files *files, struct error *err);
/* Adds the camera that a scene's file holds, as the default set unless there is one. */
bool camera_files_add_stored(struct camera_files *files, const char *name,
                             const struct camera *camera, struct error *err);

struct camera_files camera_files_share(const struct camera_files *files);
void camera_files_release(struct camera_files *files);

struct camera_file *camera_files_find(const struct camera_files *files, const char *name);
uint64_t camera_files_digest(const struct camera_files *files, uint64_t digest);
