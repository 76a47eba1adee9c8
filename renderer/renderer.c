#include "renderer/renderer.h"

#include <math.h>
#include <stdlib.h>

#include "renderer/base/clock.h"
#include "renderer/draw/modes.h"
#include "renderer/passes/captured_light.h"
#include "renderer/resources/gpu_env.h"

struct renderer {
    struct runner runner;
    struct memory_ledger ledger;
    bool (*reclaim)(void *context);
    void *reclaim_context;
};

/* Cheapest to bring back first. */
static bool reclaim(void *context)
{
    struct renderer *renderer = context;
    struct runner *runner = &renderer->runner;
    loans_trim(runner->loans, INFINITY);
    return workspace_pool_trim(runner->workspaces, INFINITY) || layer_cache_evict(runner->cache) ||
           derived_evict(runner->derived, true) ||
           (renderer->reclaim && renderer->reclaim(renderer->reclaim_context)) ||
           derived_evict(runner->derived, false);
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
    struct runner *runner = &renderer->runner;
    renderer->ledger = (struct memory_ledger)MEMORY_LEDGER_EMPTY;
    runner->ledger = &renderer->ledger;
    runner->loans = loans_create(err);
    runner->gpu = runner->loans ? gpu_create(&own, err) : NULL;
    runner->workspaces = runner->gpu ? workspace_pool_create(runner->gpu, err) : NULL;
    runner->cache = runner->workspaces ? layer_cache_create(runner->gpu, err) : NULL;
    runner->derived = runner->cache ? derived_store_create(runner->gpu, runner->ledger, err) : NULL;
    if (runner->derived)
        return renderer;
    renderer_destroy(renderer);
    return NULL;
}

void renderer_destroy(struct renderer *renderer)
{
    if (!renderer)
        return;
    derived_store_destroy(renderer->runner.derived);
    layer_cache_destroy(renderer->runner.cache);
    workspace_pool_destroy(renderer->runner.workspaces);
    loans_destroy(renderer->runner.loans);
    gpu_destroy(renderer->runner.gpu);
    free(renderer);
}

struct renderer_status renderer_status(struct renderer *renderer)
{
    struct layer_cache_counts cache = layer_cache_counts(renderer->runner.cache);
    return (struct renderer_status){.device = gpu_info(renderer->runner.gpu),
                                    .lost = gpu_is_lost(renderer->runner.gpu),
                                    .concurrency =
                                        workspace_pool_concurrency(renderer->runner.workspaces),
                                    .memory_used = gpu_memory_used(renderer->runner.gpu),
                                    .cache_bytes = cache.bytes,
                                    .cache_hits = cache.hits,
                                    .cache_misses = cache.misses};
}

const struct gpu_info *renderer_device(const struct renderer *renderer)
{
    return gpu_info(renderer->runner.gpu);
}

void renderer_trim(struct renderer *renderer, double idle_ms)
{
    double since = clock_ms() - idle_ms;
    loans_trim(renderer->runner.loans, since);
    workspace_pool_trim(renderer->runner.workspaces, since);
    layer_cache_drop_unused_since(renderer->runner.cache, since);
}

struct gpu_scene *renderer_upload_scene(struct renderer *renderer, const struct scene *scene,
                                        struct error *err)
{
    return gpu_scene_create(renderer->runner.gpu, scene, err);
}

void renderer_release_scene(struct renderer *renderer, struct gpu_scene *scene)
{
    if (!scene)
        return;
    layer_cache_drop_scene(renderer->runner.cache, scene->serial);
    derived_drop_scene(renderer->runner.derived, scene);
    gpu_scene_destroy(scene);
}

struct gpu_env *renderer_upload_env(struct renderer *renderer, const struct env_map *map,
                                    struct error *err)
{
    return gpu_env_create(renderer->runner.gpu, map, err);
}

void renderer_release_env(struct renderer *renderer, struct gpu_env *env)
{
    (void)renderer;
    gpu_env_destroy(env);
}

const char *renderer_preparing(struct renderer *renderer, const struct gpu_scene *scene,
                               double *share)
{
    return derived_progress(renderer->runner.derived, scene, share);
}

bool renderer_captured_sun(struct renderer *renderer, const struct gpu_scene *scene,
                           struct captured_sun *sun)
{
    struct prepared_capture capture;
    if (!derived_copy_layout(renderer->runner.derived, scene, &captured_light_builder, &capture))
        return false;
    struct v3 way = m3_apply(capture.upright, capture.fitted.sun_direction);
    *sun = (struct captured_sun){.found = capture.fitted.has_sun,
                                 .azimuth = atan2(way.x, way.z),
                                 .elevation = atan2(way.y, hypot(way.x, way.z)),
                                 .share = capture.fitted.sun_share};
    return true;
}

bool renderer_draw_modes(struct renderer *renderer, const struct draw_request *request,
                         unsigned count, struct image *images, struct job_timing *timing,
                         struct error *err)
{
    struct object_source objects[OBJECT_LIMIT];
    for (int i = 0; i < request->frame->params.objects.count; i++) {
        const struct object_scene *object = &request->objects[i];
        objects[i] = (struct object_source){&object->scene->info, object->up, object->crop};
    }
    struct plan_sources sources = {.info = &request->scene->info,
                                   .objects = objects,
                                   .sun = request->env ? &request->env->sun : NULL,
                                   .on_cpu = renderer_device(renderer)->is_cpu};
    *timing = (struct job_timing){0};
    struct frame_plan *plans = malloc(count * sizeof *plans);
    if (!plans)
        return error_out_of_memory(err);
    for (unsigned i = 0; i < count; i++)
        frame_plan_make(&request->frame[i], &sources, &plans[i]);
    bool drawn = draw_modes(&renderer->runner, request, plans, count, images, timing, err);
    free(plans);
    return drawn;
}

bool renderer_draw(struct renderer *renderer, const struct draw_request *request,
                   struct image *image, struct job_timing *timing, struct error *err)
{
    return renderer_draw_modes(renderer, request, 1, image, timing, err);
}
