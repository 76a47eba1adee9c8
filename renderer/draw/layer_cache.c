#include "renderer/draw/layer_cache.h"

#include <libdeflate.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

enum {
    SLOTS = 128,
    PROBATION_LIMIT = 4,
    /* Hashes of layers drawn lately. One that comes again was pushed out too soon. */
    GHOSTS = 4096,
};

struct cached_layer {
    struct layer_key key;
    struct gpu_buffer *buffer;
    uint64_t size; /* 0 in a free slot */
    unsigned holders;
    bool is_drawn, is_proven;
    double used_ms;
};

struct layer_cache {
    struct gpu *gpu;
    pthread_mutex_t lock;
    uint64_t byte_limit;
    struct layer_cache_counts counts;
    struct cached_layer layers[SLOTS];
    uint32_t ghosts[GHOSTS];
};

struct layer_cache *layer_cache_create(struct gpu *gpu, struct error *err)
{
    struct layer_cache *cache = calloc(1, sizeof *cache);
    if (!cache) {
        error_out_of_memory(err);
        return NULL;
    }
    cache->gpu = gpu;
    cache->byte_limit =
        min_u64(gpu_info(gpu)->memory_budget / 4, gpu_info(gpu)->is_cpu ? GIB / 2 : 4 * GIB);
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void layer_cache_destroy(struct layer_cache *cache)
{
    if (!cache)
        return;
    while (layer_cache_evict(cache))
        continue;
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

static bool is_idle(const struct cached_layer *layer)
{
    return layer->size > 0 && layer->holders == 0;
}

static void drop(struct layer_cache *cache, struct cached_layer *layer)
{
    gpu_buffer_destroy(layer->buffer);
    cache->counts.bytes -= layer->size;
    *layer = (struct cached_layer){0};
}

static bool is_worth_less(const struct cached_layer *layer, const struct cached_layer *other)
{
    return !other || (layer->is_proven != other->is_proven ? other->is_proven
                                                           : layer->used_ms < other->used_ms);
}

static bool drop_least_worth(struct layer_cache *cache)
{
    struct cached_layer *least = NULL;
    for (struct cached_layer *layer = cache->layers; layer < cache->layers + SLOTS; layer++)
        if (is_idle(layer) && is_worth_less(layer, least))
            least = layer;
    if (least)
        drop(cache, least);
    return least != NULL;
}

static struct cached_layer *find_drawn(struct layer_cache *cache, const struct layer_key *key)
{
    for (struct cached_layer *layer = cache->layers; layer < cache->layers + SLOTS; layer++)
        /* NOLINTNEXTLINE(*-memory-comparison,cert-*): equal bits give equal pixels */
        if (layer->is_drawn && memcmp(&layer->key, key, sizeof *key) == 0)
            return layer;
    return NULL;
}

/* Once probation is full, its oldest layer of about the right size is drawn over. */
static struct cached_layer *find_reusable(struct layer_cache *cache, uint64_t size)
{
    struct cached_layer *oldest = NULL;
    unsigned on_probation = 0;
    for (struct cached_layer *layer = cache->layers; layer < cache->layers + SLOTS; layer++) {
        if (!is_idle(layer) || layer->is_proven || layer->size < size || layer->size > 2 * size)
            continue;
        on_probation++;
        oldest = is_worth_less(layer, oldest) ? layer : oldest;
    }
    bool is_full =
        on_probation >= PROBATION_LIMIT || cache->counts.bytes + size > cache->byte_limit;
    return is_full ? oldest : NULL;
}

/* There are more slots than draws can hold, so one can always be freed. */
static struct cached_layer *take_free_slot(struct layer_cache *cache, uint64_t size)
{
    while (cache->counts.bytes + size > cache->byte_limit && drop_least_worth(cache))
        continue;
    for (;; drop_least_worth(cache))
        for (struct cached_layer *layer = cache->layers; layer < cache->layers + SLOTS; layer++)
            if (layer->size == 0) {
                layer->size = size;
                cache->counts.bytes += size;
                return layer;
            }
}

static struct cached_layer *admit(struct layer_cache *cache, const struct layer_key *key,
                                  uint64_t size)
{
    struct cached_layer *layer = find_reusable(cache, size);
    if (!layer)
        layer = take_free_slot(cache, size);
    uint32_t hash = libdeflate_crc32(0, key, sizeof *key);
    layer->key = *key;
    layer->is_drawn = false;
    layer->is_proven = cache->ghosts[hash % GHOSTS] == hash;
    cache->ghosts[hash % GHOSTS] = hash;
    return layer;
}

bool layer_cache_lease(struct layer_cache *cache, const struct layer_key *key, uint64_t size,
                       struct layer_lease *lease, struct error *err)
{
    pthread_mutex_lock(&cache->lock);
    struct cached_layer *layer = find_drawn(cache, key);
    if (layer) {
        layer->is_proven = true;
        cache->counts.hits++;
    } else {
        layer = admit(cache, key, size);
        cache->counts.misses++;
    }
    layer->holders++;
    *lease = (struct layer_lease){.layer = layer, .is_drawn = layer->is_drawn};
    pthread_mutex_unlock(&cache->lock);

    /* Unlocked, since allocating may evict. Nobody else holds a layer that is not drawn. */
    if (!lease->is_drawn &&
        !gpu_buffer_reserve(cache->gpu, GPU_MEMORY_DEVICE, size, &layer->buffer, err)) {
        layer_cache_give_back(cache, lease);
        return false;
    }
    lease->address = layer->buffer->address;
    return true;
}

void layer_cache_give_back(struct layer_cache *cache, struct layer_lease *lease)
{
    struct cached_layer *layer = lease->layer;
    if (!layer)
        return;
    pthread_mutex_lock(&cache->lock);
    layer->holders--;
    layer->used_ms = clock_ms();
    layer->is_drawn = lease->is_drawn;
    if (!layer->is_drawn)
        drop(cache, layer);
    pthread_mutex_unlock(&cache->lock);
    *lease = (struct layer_lease){0};
}

bool layer_cache_evict(struct layer_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    bool dropped = drop_least_worth(cache);
    pthread_mutex_unlock(&cache->lock);
    return dropped;
}

/* Serials start at 1 and times above 0, so a zero matches nothing. */
static void drop_matching(struct layer_cache *cache, double before_ms, uint64_t scene_serial)
{
    pthread_mutex_lock(&cache->lock);
    for (struct cached_layer *layer = cache->layers; layer < cache->layers + SLOTS; layer++)
        if (is_idle(layer) &&
            (layer->used_ms <= before_ms || layer->key.scene_serial == scene_serial))
            drop(cache, layer);
    pthread_mutex_unlock(&cache->lock);
}

void layer_cache_drop_unused_since(struct layer_cache *cache, double time_ms)
{
    drop_matching(cache, time_ms, 0);
}

void layer_cache_drop_scene(struct layer_cache *cache, uint64_t scene_serial)
{
    drop_matching(cache, 0, scene_serial);
}

struct layer_cache_counts layer_cache_counts(struct layer_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    struct layer_cache_counts counts = cache->counts;
    pthread_mutex_unlock(&cache->lock);
    return counts;
}
