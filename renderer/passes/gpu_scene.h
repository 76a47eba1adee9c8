/* A scene in GPU memory. */
#pragma once

#include <pthread.h>

#include "renderer/gpu/gpu.h"
#include "renderer/scene/scene.h"

struct gpu_scene {
    struct scene_info info;
    uint64_t serial; /* never repeats within a process, so caches can key on it */
    uint32_t chunk_count;
    struct gpu_buffer *chunks; /* struct chunk */
    struct chunk *host_chunks; /* the same, for the host */
    size_t block_count;
    struct gpu_buffer **blocks; /* the chunks' planes */
    /* For a scene that stores none: a packed normal for each splat, estimated on first need. */
    pthread_mutex_t normals_lock;
    struct gpu_buffer *normals;
};

struct gpu_scene *gpu_scene_create(struct gpu *gpu, const struct scene *scene, struct error *err);
void gpu_scene_destroy(struct gpu_scene *scene);
