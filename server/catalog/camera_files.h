/* The camera files that belong to a scene. */
#pragma once

#include <stdatomic.h>

#include "renderer/camera/camera_set.h"
#include "server/catalog/locate.h"

enum { CAMERA_FILES_LIMIT = 64 };

/* Never changes, and is shared by the versions of a scene. */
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

/* Reads any path as the default set. */
bool camera_files_read_path(const char *path, struct camera_files *files, struct error *err);

/* Adds a scene's own to `files`, reusing those of `before` that have not changed, or that cannot
 * be read now. On failure the files must still be released. */
bool camera_files_read(const struct location *scene, const struct camera_files *before,
                       struct camera_files *files, struct error *err);

struct camera_files camera_files_share(const struct camera_files *files);
void camera_files_release(struct camera_files *files);

const struct camera_file *camera_files_find(const struct camera_files *files, const char *name);
uint64_t camera_files_digest(const struct camera_files *files, uint64_t digest);
