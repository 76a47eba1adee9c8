/* An environment map on the GPU, prefiltered for shading. */
#pragma once

#include "renderer/env/light.h"
#include "renderer/gpu/gpu.h"
#include "shaders/layout/environment.h"

struct gpu_env {
    uint64_t serial; /* from serial_next() */
    struct gpu_buffer *buffer;
    struct environment layout; /* all but what a frame sets: `from_world` and `intensity` */
    struct env_sun sun;
};

struct gpu_env *gpu_env_create(struct gpu *gpu, const struct env_map *map, struct error *err);
void gpu_env_destroy(struct gpu_env *env);
