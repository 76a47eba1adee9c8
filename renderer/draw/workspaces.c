#include "renderer/draw/workspaces.h"

#include <pthread.h>
#include <stdlib.h>

#include "renderer/base/clock.h"

enum {
    /* Enough that small frames hide one another's submission and read-back. */
    GPU_WORKSPACES = 6,
    CPU_WORKSPACES = 2,
    /* A sliced frame may itself be waiting for the frame that waits here. */
    MEMORY_WAIT_SECONDS = 2,
};

struct workspace_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned size, taken;
    unsigned short_of_memory; /* workspaces that wait to run alone */
    struct workspace *alone;
    struct loans *loans;
    struct workspace workspaces[GPU_WORKSPACES];
};

struct workspace_pool *workspace_pool_create(struct gpu *gpu, struct error *err)
{
    struct workspace_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        error_out_of_memory(err);
        return NULL;
    }
    pool->loans = loans_create(err);
    if (!pool->loans) {
        free(pool);
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    pool->size = gpu_info(gpu)->is_cpu ? CPU_WORKSPACES : GPU_WORKSPACES;
    for (unsigned i = 0; i < pool->size; i++)
        pool->workspaces[i] = (struct workspace){.gpu = gpu, .loans = pool->loans};
    return pool;
}

static void free_memory(struct workspace *workspace)
{
    for (int i = 0; i < LAYER_LIMIT; i++) {
        gpu_buffer_destroy(workspace->layers[i]);
        workspace->layers[i] = NULL;
    }
    for (int i = 0; i < OUTPUT_LIMIT; i++) {
        struct output_buffers *buffers = &workspace->outputs[i];
        gpu_buffer_destroy(buffers->pixels);
        gpu_buffer_destroy(buffers->scratch);
        gpu_buffer_destroy(buffers->readback);
        *buffers = (struct output_buffers){0};
    }
    if (workspace->raster)
        raster_free_memory(workspace->raster);
}

void workspace_pool_destroy(struct workspace_pool *pool)
{
    if (!pool)
        return;
    for (struct workspace *workspace = pool->workspaces; workspace < pool->workspaces + pool->size;
         workspace++) {
        free_memory(workspace);
        raster_destroy(workspace->raster);
        gpu_commands_destroy(workspace->commands);
    }
    loans_destroy(pool->loans);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned workspace_pool_size(const struct workspace_pool *pool)
{
    return pool->size;
}

/* The lightest workspace that has already grown enough, else the heaviest: few workspaces then
 * grow. */
static struct workspace *best_free_workspace(struct workspace_pool *pool, uint64_t weight)
{
    struct workspace *best = NULL;
    for (struct workspace *workspace = pool->workspaces; workspace < pool->workspaces + pool->size;
         workspace++) {
        if (workspace->is_taken)
            continue;
        if (!best || (best->weight < weight
                          ? workspace->weight > best->weight
                          : workspace->weight >= weight && workspace->weight < best->weight))
            best = workspace;
    }
    return best;
}

/* On first use, which spares a single frame the start-up of the other workspaces. */
static bool open_workspace(struct workspace *workspace, unsigned queue, struct error *err)
{
    if (!workspace->commands)
        workspace->commands = gpu_commands_create(workspace->gpu, queue, err);
    if (workspace->commands && !workspace->raster)
        workspace->raster = raster_create(workspace->gpu, err);
    return workspace->raster != NULL;
}

struct workspace *workspace_take(struct workspace_pool *pool, uint64_t weight, struct error *err)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->taken == pool->size || pool->short_of_memory > 0 || pool->alone)
        pthread_cond_wait(&pool->changed, &pool->lock);
    struct workspace *workspace = best_free_workspace(pool, weight);
    workspace->is_taken = true;
    pool->taken++;
    if (weight > workspace->weight)
        workspace->weight = weight;
    if (weight >= workspace->weight / 4)
        workspace->needed_ms = clock_ms();
    pthread_mutex_unlock(&pool->lock);
    if (open_workspace(workspace, workspace - pool->workspaces, err))
        return workspace;
    workspace_give_back(pool, workspace);
    return NULL;
}

void workspace_give_back(struct workspace_pool *pool, struct workspace *workspace)
{
    pthread_mutex_lock(&pool->lock);
    workspace->is_taken = false;
    pool->taken--;
    if (pool->alone == workspace)
        pool->alone = NULL;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void workspace_wait_for_memory(struct workspace_pool *pool, struct workspace *workspace)
{
    free_memory(workspace);
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += MEMORY_WAIT_SECONDS;
    pthread_mutex_lock(&pool->lock);
    pool->short_of_memory++;
    pthread_cond_broadcast(&pool->changed);
    while (pool->taken > pool->short_of_memory &&
           pthread_cond_timedwait(&pool->changed, &pool->lock, &deadline) == 0)
        continue;
    pool->short_of_memory--;
    pool->alone = workspace;
    pthread_mutex_unlock(&pool->lock);
}

bool workspace_pool_trim(struct workspace_pool *pool, double time_ms)
{
    loans_trim(pool->loans, time_ms);
    bool freed = false;
    pthread_mutex_lock(&pool->lock);
    for (struct workspace *workspace = pool->workspaces; workspace < pool->workspaces + pool->size;
         workspace++) {
        if (workspace->is_taken || workspace->weight == 0 || workspace->needed_ms > time_ms)
            continue;
        free_memory(workspace);
        workspace->weight = 0;
        freed = true;
    }
    pthread_mutex_unlock(&pool->lock);
    return freed;
}
