/* Builds pipelines by drawing with them: lavapipe compiles a shader only at its first dispatch. */
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/params/request.h"
#include "renderer/renderer.h"

/* A CPU device, where compiling is slow and start-up is what matters, draws only the first two. */
static const char *const ellipsoid_queries[] = {
    "shading=splat", "mode=captured", "mode=captured&format=jpeg", "shading=pixel&mode=base_color",
    "shading=pixel",
};
enum { CPU_QUERIES = 2 };

/* With shadows, and so with all that a capture is prepared by. */
static const char *const capture_queries[] = {
    "mode=combined",
    "roughness=0.2",
    "env=white&intensity=1",
    "env=white&intensity=1&roughness=0.2",
};

#define LAMP "lights=[{\"type\":\"point\",\"position\":[0,9,0]}]"

/* Less usual frames, the likeliest first. A card's driver can take over a second for each. */
static const char *const further_queries[] = {
    "env=captured",
    "samples=2&mode=combined",
    "env=white&samples=2",
    "env=white&background=env",
    "env=white&background=env&samples=2",
    ("env=captured&" LAMP),
    LAMP,
    "mode=depth",
    "mode=captured&background=transparent",
    "mode=captured&bits=16",
    "mode=captured&format=exr",
    "mode=captured&format=jpeg&quality=95",
    "mode=captured&lens=fisheye",
};

enum { SHEET_SIDE = 32, SHEET_SPLATS = SHEET_SIDE * SHEET_SIDE };

struct warm_up {
    struct renderer *renderer;
    const char *const *queries;
    size_t count;
    const struct gpu_env *env;
    const struct scene_info *info;
    struct gpu_scene *scene;
    const atomic_bool *stop; /* unless NULL, they are drawn one at a time until it is set */
};

static bool draw_one(void *context, size_t index, unsigned worker, struct error *err)
{
    (void)worker;
    const struct warm_up *warm_up = context;
    struct frame_request request;
    struct frame frame;
    frame_request_init(&request);
    if (!frame_request_set_query(&request, "width=32&height=32", err) ||
        !frame_request_set_query(&request, warm_up->queries[index], err) ||
        !frame_request_finish(&request, "warm-up", err) ||
        !frame_resolve(&request.params, warm_up->info, NULL, &frame, err))
        return false;
    bool has_map = strcmp(frame.params.env, "white") == 0;
    struct draw_request draw = {
        .frame = &frame, .scene = warm_up->scene, .env = has_map ? warm_up->env : NULL};
    struct job_timing timing;
    struct image image;
    if (!renderer_draw(warm_up->renderer, &draw, &image, &timing, err))
        return false;
    bytes_free(&image.data);
    return true;
}

/* Nothing of a user's is to be evicted for it. */
static bool has_memory_to_spare(struct renderer *renderer)
{
    struct renderer_status status = renderer_status(renderer);
    return status.memory_used + GIB <= status.device->memory_budget;
}

static bool draw_each(struct warm_up *warm_up, struct error *err)
{
    if (!warm_up->stop)
        return parallel_for(warm_up->count, draw_one, warm_up, err);
    for (size_t i = 0;
         i < warm_up->count && !*warm_up->stop && has_memory_to_spare(warm_up->renderer); i++)
        if (!draw_one(warm_up, i, 0, err))
            return false;
    return true;
}

/* Takes over `scene`, which is NULL if it could not be made. */
static bool draw_all(struct warm_up warm_up, struct scene *scene, struct error *err)
{
    if (!scene)
        return false;
    warm_up.info = scene_info(scene);
    warm_up.scene = renderer_upload_scene(warm_up.renderer, scene, err);
    bool drawn = warm_up.scene && draw_each(&warm_up, err);
    renderer_release_scene(warm_up.renderer, warm_up.scene);
    scene_destroy(scene);
    return drawn;
}

/* A grey sheet that stores neither normals nor materials, like most files. */
static struct scene *make_capture(struct error *err)
{
    struct splat *splats = calloc(SHEET_SPLATS, sizeof *splats);
    if (!splats) {
        error_out_of_memory(err);
        return NULL;
    }
    for (int z = 0; z < SHEET_SIDE; z++)
        for (int x = 0; x < SHEET_SIDE; x++)
            splats[z * SHEET_SIDE + x] = (struct splat){
                .position = {x, 0, z}, .scale = {1, 0.1F, 1}, .rotation = {1}, .opacity = 0.9F};
    struct splat_header header = {.format = "built-in", .count = SHEET_SPLATS, .up = {0, 1, 0}};
    struct scene *scene = scene_from_splats(&header, splats, err);
    free(splats);
    return scene;
}

static bool light_a_capture(struct warm_up warm_up, struct error *err)
{
    struct env_map *map = env_map_builtin("white", err);
    struct gpu_env *env = map ? renderer_upload_env(warm_up.renderer, map, err) : NULL;
    warm_up.env = env;
    bool drawn = env && draw_all(warm_up, make_capture(err), err);
    renderer_release_env(warm_up.renderer, env);
    env_map_destroy(map);
    return drawn;
}

bool renderer_warm_up(struct renderer *renderer, struct error *err)
{
    bool is_cpu = renderer_device(renderer)->is_cpu;
    struct warm_up warm_up = {.renderer = renderer,
                              .queries = ellipsoid_queries,
                              .count = is_cpu ? CPU_QUERIES : COUNT_OF(ellipsoid_queries)};
    if (!draw_all(warm_up, scene_builtin(SCENE_ELLIPSOID, err), err))
        return false;
    warm_up.queries = capture_queries;
    warm_up.count = COUNT_OF(capture_queries);
    /* A budget too small for light may still serve frames without it. */
    return is_cpu || light_a_capture(warm_up, err) || err->kind == ERROR_MEMORY;
}

bool renderer_warm_up_further(struct renderer *renderer, const atomic_bool *stop, struct error *err)
{
    struct warm_up warm_up = {.renderer = renderer,
                              .queries = further_queries,
                              .count = COUNT_OF(further_queries),
                              .stop = stop};
    return !has_memory_to_spare(renderer) || light_a_capture(warm_up, err);
}
