#include "renderer/draw/layer_cache.h"

#include <libdeflate.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

enum {
    COUNT_LIMIT = 256, /* passed only while more are leased */
    /* Of each size. Allocating a large layer takes several times as long as drawing it. */
    PROBATION_LIMIT = 4,
    PROBATION_BYTES = 256 << 20,
    /* Hashes of layers drawn lately. One that comes again was pushed out too soon. */
    GHOSTS = 4096,
};

struct cached_layer {
    uint64_t scene_serial;
    struct bytes key;
    uint32_t hash; /* of both */
    struct gpu_buffer *buffer;
    uint64_t size;
    unsigned holders;
    bool is_drawn, is_proven;
    double used_ms;
    struct cached_layer *next;
};

struct layer_cache {
    struct gpu *gpu;
    pthread_mutex_t lock;
    uint64_t byte_limit;
    struct layer_cache_counts counts;
    unsigned count;
    struct cached_layer *layers;
    struct cached_layer *dropped; /* until the lock is let go */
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
    return layer->holders == 0;
}

static void drop(struct layer_cache *cache, struct cached_layer *layer)
{
    cache->counts.bytes -= layer->size;
    cache->count--;
    struct cached_layer **link = &cache->layers;
    while (*link != layer)
        link = &(*link)->next;
    *link = layer->next;
    layer->next = cache->dropped;
    cache->dropped = layer;
}

/* Freeing device memory can take milliseconds, for which no other frame should wait. */
static void unlock(struct layer_cache *cache)
{
    struct cached_layer *layer = cache->dropped;
    cache->dropped = NULL;
    pthread_mutex_unlock(&cache->lock);
    for (struct cached_layer *next; layer; layer = next) {
        next = layer->next;
        gpu_buffer_destroy(layer->buffer);
        bytes_free(&layer->key);
        free(layer);
    }
}

static bool is_worth_less(const struct cached_layer *layer, const struct cached_layer *other)
{
    return !other || (layer->is_proven != other->is_proven ? other->is_proven
                                                           : layer->used_ms < other->used_ms);
}

static bool drop_least_worth(struct layer_cache *cache)
{
    struct cached_layer *least = NULL;
    for (struct cached_layer *layer = cache->layers; layer; layer = layer->next)
        if (is_idle(layer) && is_worth_less(layer, least))
            least = layer;
    if (least)
        drop(cache, least);
    return least != NULL;
}

static struct cached_layer *find_drawn(struct layer_cache *cache, const struct cached_layer *wanted)
{
    for (struct cached_layer *layer = cache->layers; layer; layer = layer->next)
        if (layer->hash == wanted->hash && layer->is_drawn &&
            layer->scene_serial == wanted->scene_serial && layer->key.size == wanted->key.size &&
            memcmp(layer->key.data, wanted->key.data, wanted->key.size) == 0)
            return layer;
    return NULL;
}

/* Once probation is full, its oldest layer of about the right size is drawn over. */
static struct cached_layer *find_reusable(struct layer_cache *cache, uint64_t size)
{
    struct cached_layer *oldest = NULL;
    unsigned on_probation = 0;
    for (struct cached_layer *layer = cache->layers; layer; layer = layer->next) {
        if (!is_idle(layer) || layer->is_proven || layer->size < size || layer->size > 2 * size)
            continue;
        on_probation++;
        oldest = is_worth_less(layer, oldest) ? layer : oldest;
    }
    bool is_full = on_probation >= PROBATION_LIMIT || on_probation * size >= PROBATION_BYTES ||
                   cache->counts.bytes + size > cache->byte_limit;
    return is_full ? oldest : NULL;
}

static struct cached_layer *add_layer(struct layer_cache *cache, uint64_t size, struct error *err)
{
    while ((cache->counts.bytes + size > cache->byte_limit || cache->count >= COUNT_LIMIT) &&
           drop_least_worth(cache))
        continue;
    struct cached_layer *layer = calloc(1, sizeof *layer);
    if (!layer) {
        error_out_of_memory(err);
        return NULL;
    }
    layer->size = size;
    cache->counts.bytes += size;
    cache->count++;
    layer->next = cache->layers;
    cache->layers = layer;
    return layer;
}

static struct cached_layer *admit(struct layer_cache *cache, const struct cached_layer *wanted,
                                  struct error *err)
{
    struct cached_layer *layer = find_reusable(cache, wanted->size);
    if (!layer)
        layer = add_layer(cache, wanted->size, err);
    if (!layer)
        return NULL;
    layer->key.size = 0;
    if (!bytes_append(&layer->key, wanted->key.data, wanted->key.size, err)) {
        drop(cache, layer);
        return NULL;
    }
    layer->scene_serial = wanted->scene_serial;
    layer->hash = wanted->hash;
    layer->is_drawn = false;
    layer->is_proven = cache->ghosts[layer->hash % GHOSTS] == layer->hash;
    cache->ghosts[layer->hash % GHOSTS] = layer->hash;
    return layer;
}

bool layer_cache_lease(struct layer_cache *cache, uint64_t scene_serial, const struct bytes *key,
                       uint64_t size, struct layer_lease *lease, struct error *err)
{
    uint32_t scene_hash = libdeflate_crc32(0, &scene_serial, sizeof scene_serial);
    struct cached_layer wanted = {.scene_serial = scene_serial,
                                  .key = *key,
                                  .hash = libdeflate_crc32(scene_hash, key->data, key->size),
                                  .size = size};
    pthread_mutex_lock(&cache->lock);
    struct cached_layer *layer = find_drawn(cache, &wanted);
    if (layer) {
        layer->is_proven = true;
        cache->counts.hits++;
    } else {
        layer = admit(cache, &wanted, err);
        cache->counts.misses++;
    }
    if (layer) {
        layer->holders++;
        *lease = (struct layer_lease){.layer = layer, .is_drawn = layer->is_drawn};
    }
    unlock(cache);
    if (!layer)
        return false;

    /* Unlocked, since allocating may evict. Nobody else holds a layer that is not drawn. */
    if (!lease->is_drawn &&
        !gpu_buffer_reserve(cache->gpu, GPU_MEMORY_DEVICE, layer->size, &layer->buffer, err)) {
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
    if (lease->reuse != REUSE_UNKNOWN)
        layer->is_proven = lease->reuse == REUSE_SOON;
    if (!layer->is_drawn)
        drop(cache, layer);
    unlock(cache);
    *lease = (struct layer_lease){0};
}

bool layer_cache_evict(struct layer_cache *cache)
{
    pthread_mutex_lock(&cache->lock);
    bool dropped = drop_least_worth(cache);
    unlock(cache);
    return dropped;
}

/* Serials start at 1 and times above 0, so a zero matches nothing. */
static void drop_matching(struct layer_cache *cache, double before_ms, uint64_t scene_serial)
{
    pthread_mutex_lock(&cache->lock);
    for (struct cached_layer *layer = cache->layers, *next; layer; layer = next) {
        next = layer->next;
        if (is_idle(layer) && (layer->used_ms <= before_ms || layer->scene_serial == scene_serial))
            drop(cache, layer);
    }
    unlock(cache);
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
    unlock(cache);
    return counts;
}
