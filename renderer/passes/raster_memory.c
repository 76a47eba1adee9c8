#include "renderer/passes/raster_memory.h"

#include "renderer/base/numbers.h"

enum { VECTOR_BYTES = 16, ENTRY_BYTES = 8 };

/* Splitting makes at most two parts for each SORT_PART_STEP of entries that a segment begins. It is
 * longer than one step, so that is under four for each whole step. Every round may add as many. */
static uint64_t part_list_bytes(struct raster_room room)
{
    return ((uint64_t)room.entries / SORT_PART_STEP * 4 * SPLIT_ROUND_LIMIT) * VECTOR_BYTES;
}

struct sizes {
    uint64_t of[RASTER_BUFFER_COUNT];
};

static struct raster_room grown(const struct raster_memory *memory, struct raster_room wanted)
{
    return (struct raster_room){max_u64(wanted.batches, memory->room.batches),
                                max_u64(wanted.entries, memory->room.entries)};
}

static struct sizes sizes_for(const struct gpu *gpu, const struct projection *view,
                              struct raster_room room)
{
    uint64_t vector_for_each_splat = (uint64_t)view->layer_chunks * CHUNK_SPLATS * VECTOR_BYTES;
    uint64_t entry_bytes = ((uint64_t)room.entries + ENTRY_OVERREAD) * ENTRY_BYTES;
    uint64_t carried_tiles = gpu_info(gpu)->is_cpu ? room.entries / BLEND_ROUND_ENTRIES + 1 : 0;
    uint64_t carry_bytes = carried_tiles * TILE_SIDE * TILE_SIDE * CARRY_FLOATS * sizeof(float);
    return (struct sizes){{
        [RASTER_CONTROL] = sizeof(struct raster_control),
        [RASTER_TILE_COUNTS] = REGION_TILE_LIMIT * sizeof(uint32_t),
        [RASTER_TILE_CURSORS] = REGION_TILE_LIMIT * sizeof(uint32_t),
        [RASTER_SHOWN_CHUNKS] = (uint64_t)view->chunk_count * VECTOR_BYTES,
        [RASTER_TILES] = (uint64_t)REGION_TILE_LIMIT * VECTOR_BYTES,
        [RASTER_SHORT_LISTS] = (uint64_t)REGION_TILE_LIMIT * VECTOR_BYTES,
        [RASTER_RECORDS] = 2 * vector_for_each_splat,
        [RASTER_EXTRAS] = view->layer_kind == LAYER_SURFACE ? vector_for_each_splat : 0,
        [RASTER_SURFEL_RECORDS] = view->layer_has_surfels ? 3 * vector_for_each_splat : 0,
        [RASTER_BATCH_HEADERS] = 2 * sizeof(uint32_t) * room.batches,
        [RASTER_ENTRIES] = entry_bytes,
        [RASTER_SPARE] = max_u64(entry_bytes, sizeof(uint32_t) * room.batches * BATCH_WORDS),
        [RASTER_EVEN_PARTS] = part_list_bytes(room),
        [RASTER_ODD_PARTS] = part_list_bytes(room),
        [RASTER_SHORT_PARTS] = part_list_bytes(room),
        [RASTER_CARRY] = carry_bytes,
        [RASTER_CAPTURED_CARRY] = view->with_captured ? carry_bytes : 0,
    }};
}

uint64_t raster_memory_size(const struct gpu *gpu, const struct projection *view,
                            struct raster_room room)
{
    struct sizes sizes = sizes_for(gpu, view, room);
    uint64_t sum = 0;
    for (int i = 0; i < RASTER_BUFFER_COUNT; i++)
        sum += sizes.of[i];
    return sum;
}

bool raster_memory_holds(const struct gpu *gpu, const struct raster_memory *memory,
                         const struct projection *view, struct raster_room wanted)
{
    struct sizes sizes = sizes_for(gpu, view, grown(memory, wanted));
    for (int i = 0; i < RASTER_BUFFER_COUNT; i++)
        if (sizes.of[i] > (memory->buffers[i] ? memory->buffers[i]->size : 0))
            return false;
    return true;
}

bool raster_memory_reserve(struct gpu *gpu, struct raster_memory *memory,
                           const struct projection *view, struct raster_room wanted,
                           struct error *err)
{
    struct raster_room room = grown(memory, wanted);
    struct sizes sizes = sizes_for(gpu, view, room);
    for (int i = 0; i < RASTER_BUFFER_COUNT; i++)
        if (sizes.of[i] > 0 &&
            !gpu_buffer_reserve(gpu, GPU_MEMORY_DEVICE, sizes.of[i], &memory->buffers[i], err)) {
            raster_memory_free(memory);
            return false;
        }
    memory->room = room;
    return true;
}

void raster_memory_free(struct raster_memory *memory)
{
    for (int i = 0; i < RASTER_BUFFER_COUNT; i++)
        gpu_buffer_destroy(memory->buffers[i]);
    *memory = (struct raster_memory){0};
}
