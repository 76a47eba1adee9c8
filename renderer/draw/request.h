/* What a draw takes, and what it tells of its cost. */
#pragma once

#include "renderer/gpu/gpu.h"
#include "renderer/plan/frame.h"

struct gpu_scene;
struct gpu_env;

struct draw_request {
    const struct frame *frame;
    struct gpu_scene *scene;
    const struct gpu_env *env; /* NULL without `env` */
    bool time_passes;
    /* The image may borrow its data, which spares a copy. Free it, or the file made of it, with
     * image_free or image_file_free before the renderer is destroyed. */
    bool may_borrow;
    /* A large frame is drawn in slices, and this is called between them, unless NULL. It may block
     * to let others go first. Returning false ends the draw with ERROR_CANCELLED. */
    bool (*between_slices)(void *context);
    void *context;
};

/* GPU milliseconds. */
struct draw_timing {
    double splat, shade, encode;
    size_t pass_count; /* with `time_passes` */
    struct gpu_timing passes[GPU_TIMING_LIMIT];
};
