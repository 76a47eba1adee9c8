#include "renderer/draw/workspaces.h"

#include <pthread.h>
#include <stdlib.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

/* On a card, enough that small frames hide one another's submission and read-back. */
enum { GPU_CONCURRENCY = 6, CPU_CONCURRENCY = 2 };

struct workspace_pool {
    struct gpu *gpu;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned made, taken;
    STAILQ_HEAD(, workspace) workspaces;
};

struct workspace_pool *workspace_pool_create(struct gpu *gpu, struct error *err)
{
    struct workspace_pool *pool = malloc(sizeof *pool);
    if (!pool) {
        error_out_of_memory(err);
        return NULL;
    }
    *pool = (struct workspace_pool){
        .gpu = gpu, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    STAILQ_INIT(&pool->workspaces);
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
        gpu_buffer_destroy(buffers->unfetched);
        *buffers = (struct output_buffers){0};
    }
    if (workspace->raster)
        raster_free_memory(workspace->raster);
    workspace->size = 0;
}

static void destroy_workspace(struct workspace *workspace)
{
    free_memory(workspace);
    raster_destroy(workspace->raster);
    gpu_commands_destroy(workspace->commands);
    free(workspace);
}

void workspace_pool_destroy(struct workspace_pool *pool)
{
    for (struct workspace *first; pool && (first = STAILQ_FIRST(&pool->workspaces));) {
        STAILQ_REMOVE_HEAD(&pool->workspaces, link);
        destroy_workspace(first);
    }
    free(pool);
}

unsigned workspace_pool_concurrency(const struct workspace_pool *pool)
{
    return gpu_info(pool->gpu)->is_cpu ? CPU_CONCURRENCY : GPU_CONCURRENCY;
}

/* The smallest that has already grown enough, else the largest: few then grow. */
static struct workspace *best_idle(struct workspace_pool *pool, uint64_t size)
{
    struct workspace *best = NULL;
    for (struct workspace *other = STAILQ_FIRST(&pool->workspaces); other;
         other = STAILQ_NEXT(other, link)) {
        if (other->is_taken)
            continue;
        if (!best || (best->size < size ? other->size > best->size
                                        : other->size >= size && other->size < best->size))
            best = other;
    }
    return best;
}

static struct workspace *create_workspace(struct gpu *gpu, unsigned queue, struct error *err)
{
    struct workspace *workspace = calloc(1, sizeof *workspace);
    if (!workspace) {
        error_out_of_memory(err);
        return NULL;
    }
    workspace->commands = gpu_commands_create(gpu, queue, err);
    workspace->raster = workspace->commands ? raster_create(gpu, err) : NULL;
    if (workspace->raster)
        return workspace;
    destroy_workspace(workspace);
    return NULL;
}

/* Needs the lock, but lets go of it while it allocates, which may evict. */
static struct workspace *add_workspace(struct workspace_pool *pool, struct error *err)
{
    unsigned queue = pool->made++;
    pthread_mutex_unlock(&pool->lock);
    struct workspace *workspace = create_workspace(pool->gpu, queue, err);
    pthread_mutex_lock(&pool->lock);
    if (workspace)
        STAILQ_INSERT_TAIL(&pool->workspaces, workspace, link);
    return workspace;
}

struct workspace *workspace_take(struct workspace_pool *pool, uint64_t size, bool is_paced,
                                 struct error *err)
{
    pthread_mutex_lock(&pool->lock);
    while (!is_paced && pool->taken >= workspace_pool_concurrency(pool))
        pthread_cond_wait(&pool->changed, &pool->lock);
    pool->taken++;
    struct workspace *workspace = best_idle(pool, size);
    if (!workspace)
        workspace = add_workspace(pool, err);
    if (workspace) {
        workspace->is_taken = true;
        workspace->size = max_u64(workspace->size, size);
        if (size >= workspace->size / 4)
            workspace->needed_ms = clock_ms();
    } else {
        pool->taken--;
        pthread_cond_signal(&pool->changed);
    }
    pthread_mutex_unlock(&pool->lock);
    return workspace;
}

void workspace_give_back(struct workspace_pool *pool, struct workspace *workspace,
                         bool frees_memory)
{
    if (frees_memory)
        free_memory(workspace);
    pthread_mutex_lock(&pool->lock);
    workspace->is_taken = false;
    pool->taken--;
    pthread_cond_signal(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

bool workspace_pool_trim(struct workspace_pool *pool, double time_ms)
{
    bool freed = false;
    pthread_mutex_lock(&pool->lock);
    for (struct workspace *workspace = STAILQ_FIRST(&pool->workspaces); workspace;
         workspace = STAILQ_NEXT(workspace, link)) {
        if (workspace->is_taken || workspace->size == 0 || workspace->needed_ms > time_ms)
            continue;
        /* Freeing can take milliseconds. Meanwhile the list can only grow. */
        workspace->is_taken = true;
        pthread_mutex_unlock(&pool->lock);
        free_memory(workspace);
        pthread_mutex_lock(&pool->lock);
        workspace->is_taken = false;
        freed = true;
    }
    pthread_mutex_unlock(&pool->lock);
    return freed;
}
