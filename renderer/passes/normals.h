/* Estimates the normals of a capture from its splats and their neighbours. */
#pragma once

#include "renderer/passes/gpu_scene.h"

/* Gives a word for each splat in chunk order (shaders/lib/estimated_normal.glsl), on the file's
 * axes. The same scene always gives the same words. The caller owns the result. */
struct gpu_buffer *normals_estimate(struct gpu *gpu, const struct gpu_scene *scene,
                                    struct error *err);
