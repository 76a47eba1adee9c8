/* The rasteriser's working memory. It only grows, so a steady stream of frames allocates nothing.
 */
#pragma once

#include "renderer/gpu/gpu.h"
#include "shaders/layout/raster.h"

enum raster_buffer {
    RASTER_CONTROL, /* with the tile counts and cursors after it */
    RASTER_SHOWN_CHUNKS,
    RASTER_TILES, /* all of them, then those with short lists */
    RASTER_RECORDS,
    RASTER_EXTRAS,
    RASTER_SURFEL_RECORDS,
    RASTER_BATCH_HEADERS,
    RASTER_ENTRIES,
    RASTER_SPARE, /* batches until they are binned, then splitting's second copy of the entries */
    RASTER_STRETCHES,
    RASTER_CARRY,
    RASTER_BUFFER_COUNT,
};

struct raster_room {
    uint32_t batches, entries;
};

/* All zeros is empty. */
struct raster_memory {
    struct gpu_buffer *buffers[RASTER_BUFFER_COUNT];
    struct raster_room room; /* what the lists are sized for */
    bool counters_are_zero;  /* each region that runs leaves them so */
};

/* Makes room for this view's records, and for at least `wanted` in the lists. */
bool raster_memory_reserve(struct gpu *gpu, struct raster_memory *memory,
                           const struct projection *view, struct raster_room wanted,
                           struct error *err);
/* Whether that would replace no buffer. */
bool raster_memory_holds(const struct gpu *gpu, const struct raster_memory *memory,
                         const struct projection *view, struct raster_room wanted);
void raster_memory_free(struct raster_memory *memory);

/* Fills in the addresses and capacities, with `args->round` choosing the lists of stretches. */
void raster_memory_describe(const struct raster_memory *memory, struct raster_args *args);
