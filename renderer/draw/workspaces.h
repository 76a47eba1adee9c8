/* A workspace is all that one frame in flight needs: a queue, a recording and working memory. */
#pragma once

#include "renderer/draw/loans.h"
#include "renderer/passes/raster.h"
#include "renderer/plan/plan.h"

struct output_buffers {
    struct gpu_buffer *pixels, *scratch, *readback;
};

struct workspace {
    struct gpu *gpu;
    struct loans *loans; /* shared by all workspaces */
    struct gpu_commands *commands;
    struct raster *raster;
    struct gpu_buffer *layers[LAYER_LIMIT]; /* those that are not cached */
    struct output_buffers outputs[OUTPUT_LIMIT];
    /* The pool's own. */
    bool is_taken;
    uint64_t weight;  /* of the heaviest frame that its memory has grown for */
    double needed_ms; /* when a frame last came near that */
};

/* Thread safe. */
struct workspace_pool;

struct workspace_pool *workspace_pool_create(struct gpu *gpu, struct error *err);
void workspace_pool_destroy(struct workspace_pool *pool);
unsigned workspace_pool_size(const struct workspace_pool *pool);

/* Waits for a workspace. `weight` grows with the memory that the frame needs. */
struct workspace *workspace_take(struct workspace_pool *pool, uint64_t weight, struct error *err);
void workspace_give_back(struct workspace_pool *pool, struct workspace *workspace);

/* For a frame that did not fit: frees the workspace's memory, and waits a while for the frames on
 * other workspaces to end. Such frames then go one at a time, each until its workspace is given
 * back. */
void workspace_wait_for_memory(struct workspace_pool *pool, struct workspace *workspace);

/* Frees the memory of idle workspaces that have not needed it since then. Returns whether any had
 * some.
 */
bool workspace_pool_trim(struct workspace_pool *pool, double time_ms);
