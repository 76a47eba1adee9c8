#include "renderer/resources/gpu_scene.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/resources/memory.h"
#include "renderer/resources/serial.h"

/* A slab goes up in one copy, and a block is one buffer. Both are small because NVIDIA's driver
 * stops every other thread while it allocates: 0.5 ms a MiB of host memory, 0.03 on the card. */
enum { SLAB_CHUNKS = 256, BLOCK_CHUNKS = 8 * SLAB_CHUNKS, TASK_CHUNKS = 16 };

struct upload {
    struct gpu *gpu;
    const struct scene *source;
    struct gpu_scene *scene;
    struct gpu_commands *commands;
    struct gpu_buffer *staging;
    uint64_t chunk_bytes;
    uint32_t first_chunk, chunk_count; /* of the slab in hand */
};

static bool write_chunks(void *context, size_t task, unsigned worker, struct error *err)
{
    (void)worker, (void)err;
    const struct upload *upload = context;
    size_t end = min_u64((task + 1) * TASK_CHUNKS, upload->chunk_count);
    for (size_t i = task * TASK_CHUNKS; i < end; i++) {
        uint32_t index = upload->first_chunk + i;
        struct chunk *chunk = &upload->scene->host_chunks[index];
        scene_write_chunk(upload->source, index,
                          (uint32_t *)upload->staging->mapped + i * upload->chunk_bytes / 4, chunk);
        chunk->planes = upload->scene->blocks[index / BLOCK_CHUNKS]->address +
                        index % BLOCK_CHUNKS * upload->chunk_bytes;
    }
    return true;
}

static bool send(struct upload *upload, const struct gpu_buffer *to, uint64_t offset, uint64_t size,
                 struct error *err)
{
    gpu_commands_begin(upload->commands, false);
    gpu_copy(upload->commands, upload->staging, 0, to, offset, size);
    return gpu_commands_run(upload->commands, err);
}

static bool send_all(struct upload *upload, struct error *err)
{
    struct gpu_scene *scene = upload->scene;
    for (uint32_t first = 0; first < scene->chunk_count; first += SLAB_CHUNKS) {
        upload->first_chunk = first;
        upload->chunk_count = min_u64(SLAB_CHUNKS, scene->chunk_count - first);
        if (!parallel_for(divide_up(upload->chunk_count, TASK_CHUNKS), write_chunks, upload, err) ||
            !send(upload, scene->blocks[first / BLOCK_CHUNKS],
                  first % BLOCK_CHUNKS * upload->chunk_bytes,
                  upload->chunk_count * upload->chunk_bytes, err))
            return false;
    }
    memcpy(upload->staging->mapped, scene->host_chunks, scene->chunks->size);
    return send(upload, scene->chunks, 0, scene->chunks->size, err);
}

static bool allocate(struct upload *upload, struct error *err)
{
    struct gpu *gpu = upload->gpu;
    struct gpu_scene *scene = upload->scene;
    /* Refused whole, so that no other scene is evicted for one that could never fit. */
    if (!gpu_memory_could_hold(gpu, memory_of_splats(&scene->info), err))
        return false;
    size_t block_count = divide_up(scene->chunk_count, BLOCK_CHUNKS);
    scene->host_chunks = calloc(scene->chunk_count + 1, sizeof *scene->host_chunks);
    scene->blocks = calloc(block_count + 1, sizeof(struct gpu_buffer *));
    if (!scene->host_chunks || !scene->blocks) {
        error_out_of_memory(err);
        return false;
    }
    scene->block_count = block_count;
    for (size_t i = 0; i < block_count; i++) {
        uint64_t chunks = min_u64(BLOCK_CHUNKS, scene->chunk_count - i * BLOCK_CHUNKS);
        if (!gpu_buffer_reserve(gpu, GPU_MEMORY_DEVICE, chunks * upload->chunk_bytes,
                                &scene->blocks[i], err))
            return false;
    }
    uint64_t table_bytes = scene->chunk_count * sizeof(struct chunk);
    uint64_t slab_bytes = min_u64(SLAB_CHUNKS, scene->chunk_count) * upload->chunk_bytes;
    return gpu_buffer_reserve(gpu, GPU_MEMORY_DEVICE, table_bytes, &scene->chunks, err) &&
           gpu_buffer_reserve(gpu, GPU_MEMORY_HOST, max_u64(slab_bytes, table_bytes),
                              &upload->staging, err);
}

struct gpu_scene *gpu_scene_create(struct gpu *gpu, const struct scene *scene, struct error *err)
{
    struct gpu_scene *result = calloc(1, sizeof *result);
    if (!result) {
        error_out_of_memory(err);
        return NULL;
    }
    result->info = *scene_info(scene);
    result->serial = serial_next();
    result->chunk_count = result->info.chunk_count;
    struct upload upload = {
        .gpu = gpu,
        .source = scene,
        .scene = result,
        .commands = gpu_commands_create(gpu, gpu_info(gpu)->queue_count - 1, err),
        .chunk_bytes = scene_plane_count(&result->info) * sizeof(uint32_t) * CHUNK_SPLATS,
    };
    if (!upload.commands || !allocate(&upload, err) || !send_all(&upload, err)) {
        gpu_scene_destroy(result);
        result = NULL;
    }
    gpu_commands_destroy(upload.commands);
    gpu_buffer_destroy(upload.staging);
    return result;
}

void gpu_scene_destroy(struct gpu_scene *scene)
{
    if (!scene)
        return;
    for (size_t i = 0; i < scene->block_count; i++)
        gpu_buffer_destroy(scene->blocks[i]);
    gpu_buffer_destroy(scene->chunks);
    free(scene->blocks);
    free(scene->host_chunks);
    free(scene);
}
