#include "renderer/passes/raster_memory.h"

#include "renderer/base/numbers.h"

enum { VECTOR_BYTES = 16, ENTRY_BYTES = 8 };

enum {
    COUNTS_OFFSET = 256,
    COUNTS_BYTES = REGION_TILE_LIMIT * sizeof(uint32_t),
    TILE_LIST_BYTES = REGION_TILE_LIMIT * VECTOR_BYTES,
};
_Static_assert(sizeof(struct raster_control) <= COUNTS_OFFSET, "the counts follow it");

/* A round cuts a stretch, which is longer than a step, into at most two parts for each step begun.
 */
static uint64_t stretch_list_bytes(struct raster_room room)
{
    return (uint64_t)room.entries / SORT_PART_STEP * 4 * SPLIT_ROUND_LIMIT * VECTOR_BYTES;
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
    uint64_t vector_for_each_splat = (uint64_t)view->chunk_count * CHUNK_SPLATS * VECTOR_BYTES;
    uint64_t entry_bytes = ((uint64_t)room.entries + ENTRY_OVERREAD) * ENTRY_BYTES;
    uint64_t carried_tiles = gpu_info(gpu)->is_cpu ? room.entries / BLEND_ROUND_ENTRIES + 1 : 0;
    return (struct sizes){{
        [RASTER_CONTROL] = COUNTS_OFFSET + 2 * COUNTS_BYTES,
        [RASTER_SHOWN_CHUNKS] = (uint64_t)view->chunk_count * VECTOR_BYTES,
        [RASTER_TILES] = 2 * TILE_LIST_BYTES,
        [RASTER_RECORDS] = 2 * vector_for_each_splat,
        [RASTER_EXTRAS] = view->layer_kind == LAYER_SURFACE ? vector_for_each_splat : 0,
        [RASTER_SURFEL_RECORDS] = view->surfels ? 3 * vector_for_each_splat : 0,
        [RASTER_BATCH_HEADERS] = 2 * sizeof(uint32_t) * room.batches,
        [RASTER_ENTRIES] = entry_bytes,
        [RASTER_SPARE] = max_u64(entry_bytes, sizeof(uint32_t) * room.batches * BATCH_WORDS),
        [RASTER_STRETCHES] = 3 * stretch_list_bytes(room),
        [RASTER_CARRY] = carried_tiles * TILE_SIDE * TILE_SIDE * CARRY_FLOATS * sizeof(float),
    }};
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

static uint64_t address_of(const struct raster_memory *memory, enum raster_buffer buffer)
{
    return memory->buffers[buffer] ? memory->buffers[buffer]->address : 0;
}

void raster_memory_describe(const struct raster_memory *memory, struct raster_args *args)
{
    args->control = address_of(memory, RASTER_CONTROL);
    args->tile_counts = args->control + COUNTS_OFFSET;
    args->tile_cursors = args->tile_counts + COUNTS_BYTES;
    args->shown_chunks = address_of(memory, RASTER_SHOWN_CHUNKS);
    args->tiles = address_of(memory, RASTER_TILES);
    args->records = address_of(memory, RASTER_RECORDS);
    args->extras = address_of(memory, RASTER_EXTRAS);
    args->surfels = address_of(memory, RASTER_SURFEL_RECORDS);
    args->batch_headers = address_of(memory, RASTER_BATCH_HEADERS);
    args->entries = address_of(memory, RASTER_ENTRIES);
    args->batches = args->spare_entries = address_of(memory, RASTER_SPARE);
    args->carry = address_of(memory, RASTER_CARRY);
    args->batch_capacity = memory->room.batches;
    args->entry_capacity = memory->room.entries;

    uint64_t lists = address_of(memory, RASTER_STRETCHES), size = stretch_list_bytes(memory->room);
    args->stretches = args->round == 0 ? args->tiles : lists + args->round % 2 * size;
    args->next_stretches = lists + (args->round + 1) % 2 * size;
    args->short_parts = lists + 2 * size;
    args->short_lists = args->tiles + TILE_LIST_BYTES;
}
