/* One version of a scene or a map, without its GPU memory. Once published it never changes. */
#pragma once

#include "server/catalog/camera_files.h"
#include "server/catalog/view.h"

struct snapshot {
    atomic_uint references;
    char id[ID_SIZE];
    char version[17];
    uint64_t digest; /* of the content */
    struct etag upload_etag;
    char notice[NOTICE_SIZE]; /* why it is not what the newest file holds; or empty */

    /* For a scene. */
    struct scene_info info;
    struct camera_files cameras;
    struct view view;
    json_t *run; /* the members that a run adds to its JSON; or NULL */
};

/* The caller owns one reference. NULL if memory ran out. */
struct snapshot *snapshot_create(const char *id, uint64_t digest);
/* Accepts NULL. */
void snapshot_release(struct snapshot *snapshot);

/* Adds the cameras and the view of a scene whose `info` is set. `before` may be NULL. */
bool snapshot_read_settings(struct snapshot *snapshot, const struct location *location,
                            const struct snapshot *before, struct error *err);
/* The last step before it is published. */
void snapshot_set_version(struct snapshot *snapshot);

/* The set that `params` name, else the default, which is NULL if there is none. A default that
 * cannot be read is an error only where `params` name a camera. */
bool snapshot_choose_cameras(const struct snapshot *snapshot, const struct frame_params *params,
                             const struct camera_set **set, struct error *err);
