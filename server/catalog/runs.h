/* How trainers lay out their output. */
#pragma once

#include "server/catalog/roots.h"

#define TRAINED_FILE "point_cloud.ply"

enum { ITERATION_NONE = -1 };

struct checkpoint {
    char name[NAME_MAX + 64]; /* its path from the run's folder */
    int64_t iteration;
};

struct checkpoints {
    size_t count;
    struct checkpoint *items;    /* the newest first; one with no number is the final one */
    const struct layout *layout; /* of the numbered ones, or NULL */
};

bool checkpoints_add(struct checkpoints *checkpoints, const char *name, int64_t iteration,
                     struct error *err);
void checkpoints_free(struct checkpoints *checkpoints);

/* `entries` are the folder's. A folder that is no run has no checkpoints. Free them also after a
 * failure. */
bool run_find_checkpoints(const struct path *folder, const json_t *entries,
                          struct checkpoints *checkpoints, struct error *err);

/* Whether a folder holds what a trainer writes before its first checkpoint. */
bool run_has_begun(const json_t *entries);

/* Whether an entry of the run's folder is a checkpoint, or the folder that holds them. */
bool run_owns_entry(const struct checkpoints *checkpoints, const char *name);
/* Whether the trainer made the run's folder, so that other files in it are by-products. */
bool run_owns_folder(const struct checkpoints *checkpoints);

/* How many steps lead from a checkpoint's absolute path up to its run; 0 for any other file. */
unsigned checkpoint_depth(const char *path);
/* Whether a file has the name of the point cloud that training starts from. */
bool is_named_as_trainer_input(const char *name);
