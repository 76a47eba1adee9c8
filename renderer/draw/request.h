/* What a draw takes. */
#pragma once

#include "renderer/draw/layer_cache.h"
#include "renderer/gpu/job.h"
#include "renderer/plan/frame.h"

struct gpu_scene;
struct gpu_env;

/* The scene of one of a frame's `objects`. */
struct object_scene {
    const struct gpu_scene *scene;
    double up[3];       /* as its own frames have it by default */
    const double *crop; /* likewise, or NULL; the object's own replaces it */
};

struct draw_request {
    const struct frame *frame;
    const struct gpu_scene *scene;
    const struct object_scene *objects; /* one for each of the frame's */
    const struct gpu_env *env;          /* NULL without `env` */
    enum layer_reuse view_reuse;        /* of its G-buffer */
    bool time_passes;
    /* The image may borrow its data, which spares a copy. Free it, or the file made of it, with
     * image_free or image_file_free before the renderer is destroyed. */
    bool may_borrow;
    const struct pacing *pacing; /* NULL waits for nobody, and cannot be cancelled */
};
