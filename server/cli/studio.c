#include "server/cli/studio.h"

#include "renderer/camera/camera_set.h"
#include "server/cli/terminal.h"

/* PATHs that hold no scene fall back on the ellipsoid, which suits only someone trying a map. */
static bool check_scene_found(struct catalog *catalog, const struct render_plan *plan,
                              const struct catalog_hold *hold, struct error *err)
{
    const struct frame_params *params = &plan->request.params;
    size_t paths_for_map = env_name_is_supported(params->env, false);
    if (plan->path_count <= paths_for_map || hold->info->kind == SCENE_FILE ||
        param_given(params, PARAM_SCENE))
        return true;
    json_t *list = catalog_list(catalog, CATALOG_SCENE, err);
    terminal_say_unreadable(list);
    json_decref(list);
    return error_set(err, ERROR_NOT_FOUND, "no PATH holds a scene");
}

static struct renderer *start_renderer(const struct options *options, struct catalog *catalog,
                                       struct error *err)
{
    struct gpu_options gpu = {.device = options->server.device,
                              .memory_budget = options->server.gpu_memory,
                              .reclaim = catalog_reclaim,
                              .context = catalog};
    struct renderer *renderer = renderer_create(&gpu, err);
    if (!renderer)
        return NULL;
    catalog_attach(catalog, renderer);
    if (!gpu.device && renderer_device(renderer)->is_cpu)
        terminal_say("no GPU was found, so the CPU renders; --device cpu hides this notice");
    return renderer;
}

bool studio_open(struct studio *studio, const struct options *options, struct render_plan *plan,
                 struct error *err)
{
    struct catalog_options where = {.paths = (const char *const *)options->operands,
                                    .path_count = plan->path_count,
                                    .object_paths = plan->object_paths,
                                    .object_path_count = plan->object_path_count,
                                    .cameras = options->cameras,
                                    .load_memory = options->server.load_memory};
    studio->catalog = catalog_create(&where, err);
    if (!studio->catalog)
        return false;
    struct catalog_query query = catalog_query_of(&plan->request);
    catalog_prefetch(studio->catalog, &query);
    studio->renderer = start_renderer(options, studio->catalog, err);
    return studio->renderer && acquire_with_progress(studio->catalog, &query, &studio->hold, err) &&
           check_scene_found(studio->catalog, plan, &studio->hold, err) &&
           frame_request_count_cameras(
               &plan->request, studio->hold.cameras ? studio->hold.cameras->count : 0, err) &&
           frame_request_finish(&plan->request, studio->hold.scene_id, err);
}

const char *studio_preparing(const void *context, double *share)
{
    const struct studio *studio = context;
    const struct object_scenes *objects = &studio->hold.objects;
    const char *task = renderer_preparing(studio->renderer, studio->hold.scene, share);
    for (size_t i = 0; !task && i < objects->count; i++)
        task = renderer_preparing(studio->renderer, objects->items[i].source.scene, share);
    return task;
}

void studio_close(struct studio *studio)
{
    if (!studio->catalog)
        return;
    catalog_release(studio->catalog, &studio->hold);
    catalog_destroy(studio->catalog);
    renderer_destroy(studio->renderer);
}
