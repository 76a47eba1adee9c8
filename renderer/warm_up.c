/* Builds pipelines by drawing with them: lavapipe compiles a shader only at its first dispatch. */
#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/params/request.h"
#include "renderer/renderer.h"

/* A CPU device, where compiling is slow and start-up is what matters, draws only the first two. */
static const char *const queries[] = {
    "shading=splat",
    "mode=captured",
    "mode=captured&format=jpeg",
    "shading=pixel&mode=base_color",
    "shading=pixel&shadows=true",
};
enum { CPU_QUERIES = 2 };

struct warm_up {
    struct renderer *renderer;
    const struct scene_info *info;
    struct gpu_scene *scene;
};

static bool draw_one(void *context, size_t index, unsigned worker, struct error *err)
{
    (void)worker;
    const struct warm_up *warm_up = context;
    struct frame_request request;
    struct frame frame;
    frame_request_init(&request);
    if (!frame_request_set_query(&request, "width=32&height=32", err) ||
        !frame_request_set_query(&request, queries[index], err) ||
        !frame_request_finish(&request, "ellipsoid", err) ||
        !frame_resolve(&request.params, warm_up->info, NULL, &frame, err))
        return false;
    struct draw_request draw = {.frame = &frame, .scene = warm_up->scene};
    struct job_timing timing;
    struct image image;
    if (!renderer_draw(warm_up->renderer, &draw, &image, &timing, err))
        return false;
    bytes_free(&image.data);
    return true;
}

bool renderer_warm_up(struct renderer *renderer, struct error *err)
{
    struct scene *scene = scene_builtin(SCENE_ELLIPSOID, err);
    if (!scene)
        return false;
    struct warm_up warm_up = {renderer, scene_info(scene),
                              renderer_upload_scene(renderer, scene, err)};
    size_t count = renderer_status(renderer).device->is_cpu ? CPU_QUERIES : COUNT_OF(queries);
    bool drawn = warm_up.scene && parallel_for(count, draw_one, &warm_up, err);
    renderer_release_scene(renderer, warm_up.scene);
    scene_destroy(scene);
    return drawn;
}
