#include "renderer/renderer.h"

#include <math.h>
#include <stdlib.h>

#include "renderer/base/clock.h"
#include "renderer/draw/draw.h"
#include "renderer/passes/environment.h"
#include "renderer/passes/normals.h"

struct renderer {
    struct gpu *gpu;
    struct lane_pool *lanes;
    struct layer_cache *cache;
    bool (*reclaim)(void *context);
    void *reclaim_context;
};

/* Cheapest to bring back first: working memory, then layers, then whole scenes. */
static bool reclaim(void *context)
{
    struct renderer *renderer = context;
    return lane_pool_trim(renderer->lanes, INFINITY) || layer_cache_evict(renderer->cache) ||
           (renderer->reclaim && renderer->reclaim(renderer->reclaim_context));
}

struct renderer *renderer_create(const struct gpu_options *options, struct error *err)
{
    struct renderer *renderer = calloc(1, sizeof *renderer);
    if (!renderer) {
        error_out_of_memory(err);
        return NULL;
    }
    renderer->reclaim = options->reclaim;
    renderer->reclaim_context = options->context;
    struct gpu_options own = *options;
    own.reclaim = reclaim;
    own.context = renderer;
    renderer->gpu = gpu_create(&own, err);
    renderer->lanes = renderer->gpu ? lane_pool_create(renderer->gpu, err) : NULL;
    renderer->cache = renderer->lanes ? layer_cache_create(renderer->gpu, err) : NULL;
    if (renderer->cache)
        return renderer;
    renderer_destroy(renderer);
    return NULL;
}

void renderer_destroy(struct renderer *renderer)
{
    if (!renderer)
        return;
    layer_cache_destroy(renderer->cache);
    lane_pool_destroy(renderer->lanes);
    gpu_destroy(renderer->gpu);
    free(renderer);
}

struct renderer_status renderer_status(struct renderer *renderer)
{
    struct layer_cache_counts cache = layer_cache_counts(renderer->cache);
    return (struct renderer_status){.device = gpu_info(renderer->gpu),
                                    .lost = gpu_is_lost(renderer->gpu),
                                    .lanes = lane_pool_size(renderer->lanes),
                                    .memory_used = gpu_memory_used(renderer->gpu),
                                    .cache_bytes = cache.bytes,
                                    .cache_hits = cache.hits,
                                    .cache_misses = cache.misses};
}

void renderer_trim(struct renderer *renderer, double idle_ms)
{
    double since = clock_ms() - idle_ms;
    lane_pool_trim(renderer->lanes, since);
    layer_cache_drop_unused_since(renderer->cache, since);
}

struct gpu_scene *renderer_upload_scene(struct renderer *renderer, const struct scene *scene,
                                        struct error *err)
{
    return gpu_scene_create(renderer->gpu, scene, err);
}

void renderer_release_scene(struct renderer *renderer, struct gpu_scene *scene)
{
    if (scene)
        layer_cache_drop_scene(renderer->cache, scene->serial);
    gpu_scene_destroy(scene);
}

struct gpu_env *renderer_upload_env(struct renderer *renderer, const struct env_map *map,
                                    struct error *err)
{
    return gpu_env_create(renderer->gpu, map, err);
}

void renderer_release_env(struct renderer *renderer, struct gpu_env *env)
{
    (void)renderer;
    gpu_env_destroy(env);
}

static bool ensure_normals(struct gpu *gpu, struct gpu_scene *scene, struct error *err)
{
    pthread_mutex_lock(&scene->normals_lock);
    if (!scene->normals)
        scene->normals = normals_estimate(gpu, scene, err);
    bool has_normals = scene->normals != NULL;
    pthread_mutex_unlock(&scene->normals_lock);
    return has_normals;
}

/* Roughly the bytes of working memory. */
static uint64_t weight_of(const struct draw_request *request)
{
    const struct frame *frame = request->frame;
    uint64_t samples = (uint64_t)frame->camera.width * frame->camera.height *
                       frame->params.samples * frame->params.samples;
    return 24 * samples + 56 * (uint64_t)request->scene->info.count;
}

bool renderer_draw(struct renderer *renderer, const struct draw_request *request,
                   struct image *image, struct draw_timing *timing, struct error *err)
{
    *timing = (struct draw_timing){0};
    if (draw_needs_estimated_normals(request) &&
        !ensure_normals(renderer->gpu, request->scene, err))
        return false;
    struct lane *lane = lane_take(renderer->lanes, weight_of(request), err);
    if (!lane)
        return false;
    struct error failure = {0};
    bool drawn = draw_frame(lane, renderer->cache, request, image, timing, &failure);
    if (!drawn && failure.kind == ERROR_MEMORY) {
        lane_wait_for_memory(renderer->lanes, lane);
        drawn = draw_frame(lane, renderer->cache, request, image, timing, &failure);
    }
    lane_give_back(renderer->lanes, lane);
    if (!drawn)
        *err = failure;
    return drawn;
}
