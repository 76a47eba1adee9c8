/* An environment map on the GPU, prefiltered for shading. */
#pragma once

#include "renderer/env/map.h"
#include "renderer/gpu/gpu.h"

struct gpu_env;

struct gpu_env *gpu_env_create(struct gpu *gpu, const struct env_map *map, struct error *err);
void gpu_env_destroy(struct gpu_env *env);
