/* Estimates the normals of a capture from its splats and their neighbours. */
#pragma once

#include "renderer/passes/gpu_scene.h"

/* Gives a packed direction for each splat in chunk order, on the file's axes, of either sign.
 * The same scene always gives the same words. The caller owns the result. */
struct gpu_buffer *normals_estimate(struct gpu *gpu, const struct gpu_scene *scene,
                                    struct error *err);
