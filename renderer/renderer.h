/* The library's face. Every function is thread safe. */
#pragma once

#include <stdatomic.h>

#include "renderer/draw/request.h"
#include "renderer/env/map.h"
#include "renderer/gpu/gpu.h"
#include "renderer/image/image.h"
#include "renderer/plan/frame.h"
#include "renderer/scene/scene.h"

struct renderer;

/* `options->reclaim` is asked for memory once the renderer's own caches are empty. It may release
 * scenes and maps that no draw is using. */
struct renderer *renderer_create(const struct gpu_options *options, struct error *err);
void renderer_destroy(struct renderer *renderer);

/* Builds the pipelines of ordinary frames ahead of the first request. Optional. */
bool renderer_warm_up(struct renderer *renderer, struct error *err);
/* Goes on to those of less usual frames, beside other draws, until `*stop` is set. */
bool renderer_warm_up_further(struct renderer *renderer, const atomic_bool *stop,
                              struct error *err);

struct renderer_status {
    const struct gpu_info *device;
    bool lost;
    unsigned concurrency; /* jobs that are worth running at once */
    uint64_t memory_used;
    uint64_t cache_bytes, cache_hits, cache_misses;
};

struct renderer_status renderer_status(struct renderer *renderer);
const struct gpu_info *renderer_device(const struct renderer *renderer);

/* Frees cached layers and working memory that nothing has used for `idle_ms`. */
void renderer_trim(struct renderer *renderer, double idle_ms);

/* Uploads run beside draws, and the host copy may be destroyed afterwards. Release only what no
 * draw is using. Releasing NULL does nothing. */
struct gpu_scene *renderer_upload_scene(struct renderer *renderer, const struct scene *scene,
                                        struct error *err);
void renderer_release_scene(struct renderer *renderer, struct gpu_scene *scene);
struct gpu_env *renderer_upload_env(struct renderer *renderer, const struct env_map *map,
                                    struct error *err);
void renderer_release_env(struct renderer *renderer, struct gpu_env *env);

/* The name of the derived data that is being built for the scene, and how far it is from 0 to 1; or
 * NULL. */
const char *renderer_preparing(struct renderer *renderer, const struct gpu_scene *scene,
                               double *share);

struct captured_sun {
    bool found;
    double azimuth, elevation;
    double share; /* of all the light on the scene */
};

/* Returns false until a light has been fitted to the scene. */
bool renderer_captured_sun(struct renderer *renderer, const struct gpu_scene *scene,
                           struct captured_sun *sun);

/* Does the GPU's part of a frame and waits for it. The image is of the kind that the frame's
 * format needs, and the caller owns its data. */
bool renderer_draw(struct renderer *renderer, const struct draw_request *request,
                   struct image *image, struct job_timing *timing, struct error *err);
/* The same for `count` frames from `request->frame` on, which differ only in their mode. They share
 * what work they can, and each gets the image that it would get alone. */
bool renderer_draw_modes(struct renderer *renderer, const struct draw_request *request,
                         unsigned count, struct image *images, struct job_timing *timing,
                         struct error *err);
