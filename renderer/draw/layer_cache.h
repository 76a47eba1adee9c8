/* Keeps layers such as G-buffers and shadow maps, so that a change of light or material needs no
 * splatting. A layer is kept on probation until it is asked for again: a moving camera then cycles
 * through a few buffers and pushes out nobody's view. Thread safe. */
#pragma once

#include "renderer/base/bytes.h"
#include "renderer/gpu/gpu.h"

struct layer_cache;
struct cached_layer;

/* What the holder knows of a layer's future. */
enum layer_reuse { REUSE_UNKNOWN, REUSE_SOON, REUSE_NEVER };

struct layer_lease {
    struct cached_layer *layer;
    uint64_t address;
    bool is_drawn;          /* else the holder draws it, and sets this before giving it back */
    enum layer_reuse reuse; /* the holder may set this too */
};

struct layer_cache_counts {
    uint64_t bytes, hits, misses;
};

struct layer_cache *layer_cache_create(struct gpu *gpu, struct error *err);
void layer_cache_destroy(struct layer_cache *cache);

bool layer_cache_lease(struct layer_cache *cache, uint64_t scene_serial, const struct bytes *key,
                       uint64_t size, struct layer_lease *lease, struct error *err);
/* Does nothing to a lease of all zeros. */
void layer_cache_give_back(struct layer_cache *cache, struct layer_lease *lease);

/* Frees the layer that is worth least, and returns whether there was one. */
bool layer_cache_evict(struct layer_cache *cache);
void layer_cache_drop_unused_since(struct layer_cache *cache, double time_ms);
void layer_cache_drop_scene(struct layer_cache *cache, uint64_t scene_serial);

struct layer_cache_counts layer_cache_counts(struct layer_cache *cache);
