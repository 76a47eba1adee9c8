/* A scene in GPU memory. */
#pragma once

#include "renderer/gpu/gpu.h"
#include "renderer/scene/scene.h"

struct gpu_scene {
    struct scene_info info;
    uint64_t serial; /* from serial_next() */
    uint32_t chunk_count;
    struct gpu_buffer *chunks; /* struct chunk */
    struct chunk *host_chunks; /* the same, for the host */
    size_t block_count;
    struct gpu_buffer **blocks; /* the chunks' planes */
};

struct gpu_scene *gpu_scene_create(struct gpu *gpu, const struct scene *scene, struct error *err);
void gpu_scene_destroy(struct gpu_scene *scene);
