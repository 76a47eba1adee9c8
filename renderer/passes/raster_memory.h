/* The rasteriser's working memory. It only grows, so a steady stream of frames allocates nothing.
 */
#pragma once

#include "renderer/gpu/gpu.h"
#include "shaders/layout/raster.h"

enum raster_buffer {
    RASTER_CONTROL,
    RASTER_TILE_COUNTS,
    RASTER_TILE_CURSORS,
    RASTER_SHOWN_CHUNKS,
    RASTER_TILES,
    RASTER_SHORT_LISTS,
    RASTER_RECORDS,
    RASTER_EXTRAS,
    RASTER_SURFEL_RECORDS,
    RASTER_BATCH_HEADERS,
    RASTER_ENTRIES,
    RASTER_SPARE, /* batches until they are binned, then splitting's second copy of the entries */
    RASTER_EVEN_PARTS, /* what splitting leaves too long, in even rounds and in odd ones */
    RASTER_ODD_PARTS,
    RASTER_SHORT_PARTS,
    RASTER_CARRY,
    RASTER_CAPTURED_CARRY,
    RASTER_BUFFER_COUNT,
};

struct raster_room {
    uint32_t batches, entries;
};

/* All zeros is empty. */
struct raster_memory {
    struct gpu_buffer *buffers[RASTER_BUFFER_COUNT];
    struct raster_room room; /* what the lists are sized for */
};

/* The bytes for this view's records and for lists with that much room. */
uint64_t raster_memory_size(const struct gpu *gpu, const struct projection *view,
                            struct raster_room room);
/* Makes room for this view's records, and for at least `wanted` in the lists. */
bool raster_memory_reserve(struct gpu *gpu, struct raster_memory *memory,
                           const struct projection *view, struct raster_room wanted,
                           struct error *err);
/* Whether that would replace no buffer. */
bool raster_memory_holds(const struct gpu *gpu, const struct raster_memory *memory,
                         const struct projection *view, struct raster_room wanted);
void raster_memory_free(struct raster_memory *memory);
