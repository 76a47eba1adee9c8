/* A lane is all that one frame in flight needs: a queue, a recording and working memory. */
#pragma once

#include "renderer/draw/loans.h"
#include "renderer/passes/raster.h"

enum lane_buffer { LANE_LAYER, LANE_PIXELS, LANE_DEFLATE, LANE_READBACK, LANE_BUFFER_COUNT };

struct lane {
    struct gpu *gpu;
    struct loans *loans; /* shared by all lanes */
    struct gpu_commands *commands;
    struct raster *raster;
    struct gpu_buffer *buffers[LANE_BUFFER_COUNT];
    /* The pool's own. */
    bool is_taken;
    uint64_t weight;  /* of the heaviest frame that its memory has grown for */
    double needed_ms; /* when a frame last came near that */
};

/* Thread safe. */
struct lane_pool;

struct lane_pool *lane_pool_create(struct gpu *gpu, struct error *err);
void lane_pool_destroy(struct lane_pool *pool);
unsigned lane_pool_size(const struct lane_pool *pool);

/* Waits for a lane. `weight` grows with the memory that the frame needs. */
struct lane *lane_take(struct lane_pool *pool, uint64_t weight, struct error *err);
void lane_give_back(struct lane_pool *pool, struct lane *lane);

/* For a frame that did not fit: frees the lane's memory, and waits a while for the frames on other
 * lanes to end. Such frames then go one at a time, each until its lane is given back. */
void lane_wait_for_memory(struct lane_pool *pool, struct lane *lane);

/* Frees the memory of idle lanes that have not needed it since then. Returns whether any had some.
 */
bool lane_pool_trim(struct lane_pool *pool, double time_ms);
