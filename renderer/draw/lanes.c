#include "renderer/draw/lanes.h"

#include <pthread.h>
#include <stdlib.h>

#include "renderer/base/clock.h"

enum {
    /* Enough that small frames hide one another's submission and read-back. */
    GPU_LANES = 6,
    CPU_LANES = 2,
    /* A sliced frame may itself be waiting for the frame that waits here. */
    MEMORY_WAIT_SECONDS = 2,
};

struct lane_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    unsigned size, taken;
    unsigned short_of_memory; /* lanes that wait to run alone */
    struct lane *alone;
    struct loans *loans;
    struct lane lanes[GPU_LANES];
};

struct lane_pool *lane_pool_create(struct gpu *gpu, struct error *err)
{
    struct lane_pool *pool = calloc(1, sizeof *pool);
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
    pool->size = gpu_info(gpu)->is_cpu ? CPU_LANES : GPU_LANES;
    for (unsigned i = 0; i < pool->size; i++)
        pool->lanes[i] = (struct lane){.gpu = gpu, .loans = pool->loans};
    return pool;
}

static void free_memory(struct lane *lane)
{
    for (int i = 0; i < LANE_BUFFER_COUNT; i++) {
        gpu_buffer_destroy(lane->buffers[i]);
        lane->buffers[i] = NULL;
    }
    if (lane->raster)
        raster_free_memory(lane->raster);
}

void lane_pool_destroy(struct lane_pool *pool)
{
    if (!pool)
        return;
    for (struct lane *lane = pool->lanes; lane < pool->lanes + pool->size; lane++) {
        free_memory(lane);
        raster_destroy(lane->raster);
        gpu_commands_destroy(lane->commands);
    }
    loans_destroy(pool->loans);
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

unsigned lane_pool_size(const struct lane_pool *pool)
{
    return pool->size;
}

/* The lightest lane that has already grown enough, else the heaviest: few lanes then grow. */
static struct lane *best_free_lane(struct lane_pool *pool, uint64_t weight)
{
    struct lane *best = NULL;
    for (struct lane *lane = pool->lanes; lane < pool->lanes + pool->size; lane++) {
        if (lane->is_taken)
            continue;
        if (!best ||
            (best->weight < weight ? lane->weight > best->weight
                                   : lane->weight >= weight && lane->weight < best->weight))
            best = lane;
    }
    return best;
}

/* On first use, which spares a single frame the start-up of the other lanes. */
static bool open_lane(struct lane *lane, unsigned queue, struct error *err)
{
    if (!lane->commands)
        lane->commands = gpu_commands_create(lane->gpu, queue, err);
    if (lane->commands && !lane->raster)
        lane->raster = raster_create(lane->gpu, err);
    return lane->raster != NULL;
}

struct lane *lane_take(struct lane_pool *pool, uint64_t weight, struct error *err)
{
    pthread_mutex_lock(&pool->lock);
    while (pool->taken == pool->size || pool->short_of_memory > 0 || pool->alone)
        pthread_cond_wait(&pool->changed, &pool->lock);
    struct lane *lane = best_free_lane(pool, weight);
    lane->is_taken = true;
    pool->taken++;
    if (weight > lane->weight)
        lane->weight = weight;
    if (weight >= lane->weight / 4)
        lane->needed_ms = clock_ms();
    pthread_mutex_unlock(&pool->lock);
    if (open_lane(lane, lane - pool->lanes, err))
        return lane;
    lane_give_back(pool, lane);
    return NULL;
}

void lane_give_back(struct lane_pool *pool, struct lane *lane)
{
    pthread_mutex_lock(&pool->lock);
    lane->is_taken = false;
    pool->taken--;
    if (pool->alone == lane)
        pool->alone = NULL;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void lane_wait_for_memory(struct lane_pool *pool, struct lane *lane)
{
    free_memory(lane);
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
    pool->alone = lane;
    pthread_mutex_unlock(&pool->lock);
}

bool lane_pool_trim(struct lane_pool *pool, double time_ms)
{
    loans_trim(pool->loans, time_ms);
    bool freed = false;
    pthread_mutex_lock(&pool->lock);
    for (struct lane *lane = pool->lanes; lane < pool->lanes + pool->size; lane++) {
        if (lane->is_taken || lane->weight == 0 || lane->needed_ms > time_ms)
            continue;
        free_memory(lane);
        lane->weight = 0;
        freed = true;
    }
    pthread_mutex_unlock(&pool->lock);
    return freed;
}
