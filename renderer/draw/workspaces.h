/* A workspace is all that one frame in flight needs: a recording and working memory. */
#pragma once

#include <sys/queue.h>

#include "renderer/passes/raster.h"
#include "renderer/plan/plan.h"

enum { OUTPUT_LIMIT = 8 }; /* images of one job */

struct output_buffers {
    struct gpu_buffer *pixels, *scratch, *readback;
    struct gpu_buffer *unfetched; /* stands for `readback`, which is then a slab: see fetch.h */
};

struct workspace {
    struct gpu_commands *commands;
    struct raster *raster;
    struct gpu_buffer *layers[LAYER_LIMIT]; /* those that are not cached */
    struct output_buffers outputs[OUTPUT_LIMIT];
    /* The pool's own. */
    bool is_taken;
    uint64_t size;    /* of the largest frame that its memory has grown for */
    double needed_ms; /* when a frame last came near that */
    STAILQ_ENTRY(workspace) link;
};

/* Thread safe. */
struct workspace_pool;

struct workspace_pool *workspace_pool_create(struct gpu *gpu, struct error *err);
void workspace_pool_destroy(struct workspace_pool *pool);

/* How many frames are worth drawing at once. */
unsigned workspace_pool_concurrency(const struct workspace_pool *pool);

/* For a frame that needs about `size` bytes. Unless something else paces it, it waits while as many
 * as are worth it are taken. */
struct workspace *workspace_take(struct workspace_pool *pool, uint64_t size, bool is_paced,
                                 struct error *err);
/* Its memory is kept for the next frame, unless `frees_memory`. */
void workspace_give_back(struct workspace_pool *pool, struct workspace *workspace,
                         bool frees_memory);

/* Frees the memory of idle workspaces that have not needed it since then. Returns whether any had
 * some. */
bool workspace_pool_trim(struct workspace_pool *pool, double time_ms);
