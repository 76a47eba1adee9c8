/* What `relightd render` was asked for, checked before any file or device is opened. */
#pragma once

#include "renderer/params/request.h"
#include "server/cli/options.h"
#include "server/schedule/object_scenes.h"

struct render_plan {
    struct frame_request request; /* valid, but not finished: the scene's id may be unknown */
    size_t path_count;            /* the PATHs are the first operands */
    char map_path[ID_SIZE];       /* where `env` named a file, which became a PATH */
    struct object_scenes objects; /* as the parameters name them */
    const char *object_paths[OBJECT_SCENE_LIMIT]; /* those of them that are paths */
    size_t object_path_count;
    bool frame_by_frame; /* else all goes into one file */
};

/* Only the PATHs and the parameters, unchecked. The caller frees the plan, also on failure. */
bool render_plan_read(const struct options *options, struct render_plan *plan, struct error *err);

/* All of it, for a plan that starts as zeros. */
bool render_plan_make(const struct options *options, struct render_plan *plan, struct error *err);

void render_plan_free(struct render_plan *plan);
