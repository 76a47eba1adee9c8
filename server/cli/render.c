#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "server/cli/commands.h"
#include "server/cli/output.h"
#include "server/cli/render_plan.h"
#include "server/cli/terminal.h"
#include "server/schedule/produce.h"

struct frame_writer {
    const char *output;
    int first_number;
};

static bool write_frame(void *context, int index, const struct image_file *file, struct error *err)
{
    const struct frame_writer *writer = context;
    if (!output_is_numbered(writer->output))
        return output_write(writer->output, file, err);
    char path[PATH_MAX];
    return output_number(writer->output, writer->first_number + index, path, err) &&
           output_write(path, file, err);
}

static bool write_frames(const struct production *production, const char *output,
                         struct production_report *report, struct error *err)
{
    const struct frame_params *params = &production->request->params;
    struct frame_writer writer = {output, param_given(params, PARAM_FRAME) ? params->frame : 0};
    return produce_frames(production, write_frame, &writer, report, err);
}

static bool write_file(const struct production *production, const char *output,
                       struct production_report *report, struct error *err)
{
    struct image_file file = {0};
    bool ok = output_prepare(output, err) && produce_file(production, &file, report, err) &&
              output_write(output, &file, err);
    image_file_free(&file);
    return ok;
}

/* ffmpeg would run on from this sweep's last frame into those of a longer, earlier one. */
static void mention_stale_frames(const struct frame_request *request, const char *output)
{
    char next[PATH_MAX];
    struct error ignored;
    if (frame_request_is_sweep(request) && output_is_numbered(output) &&
        output_number(output, frame_request_count(request), next, &ignored) &&
        access(next, F_OK) == 0)
        terminal_say("%s is from an earlier run, and follows on from this one's frames", next);
}

static bool update_preparation(void *context, struct progress *progress)
{
    enum { STEPS = 1000 };
    const struct production *production = context;
    double share = 0;
    bool is_preparing = renderer_preparing(production->renderer, production->scene, &share);
    progress->total = STEPS;
    progress->done = (uint64_t)(share * STEPS);
    return is_preparing;
}

static bool draw(struct renderer *renderer, const struct catalog_hold *hold,
                 const struct render_plan *plan, const char *output, struct error *err)
{
    bool is_sweep = frame_request_is_sweep(&plan->request);
    struct progress_bar bar = {.label = "Rendering", .unit = "frames"};
    struct production production = {.renderer = renderer,
                                    .request = &plan->request,
                                    .info = hold->info,
                                    .cameras = hold->cameras,
                                    .scene = hold->scene,
                                    .env = hold->env,
                                    .progress = is_sweep ? &bar.progress : NULL};
    if (!is_sweep)
        bar = (struct progress_bar){
            .label = "Preparing", .update = update_preparation, .context = &production};
    struct production_report report = {0};
    progress_bar_start(&bar);
    bool ok = (plan->frame_by_frame ? write_frames : write_file)(&production, output, &report, err);
    progress_bar_finish(&bar);
    if (!ok && !hold->cameras && strncmp(err->field, "camera", strlen("camera")) == 0)
        terminal_say("name the scene's folder, or give its cameras with --cameras PATH");
    if (ok && hold->notice[0])
        terminal_say("%s", hold->notice);
    if (ok && report.notice)
        terminal_say("%s", report.notice);
    if (ok)
        mention_stale_frames(&plan->request, output);
    return ok;
}

/* PATHs that hold no scene fall back on the ellipsoid, which suits only someone trying a map. */
static bool check_scene_found(struct catalog *catalog, const struct render_plan *plan,
                              const struct catalog_hold *hold, struct error *err)
{
    const struct frame_params *params = &plan->request.params;
    if (plan->path_count == 0 || hold->info->kind == SCENE_FILE ||
        param_given(params, PARAM_SCENE) || env_name_is_supported(params->env, false))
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
    if (!gpu.device && renderer_status(renderer).device->is_cpu)
        terminal_say("no GPU was found, so the CPU renders; --device cpu hides this notice");
    return renderer;
}

bool command_render(const struct options *options, struct error *err)
{
    struct render_plan plan;
    if (!render_plan_make(options, &plan, err))
        return false;
    struct catalog_options where = {.paths = (const char *const *)options->operands,
                                    .path_count = plan.path_count,
                                    .cameras = options->cameras,
                                    .load_memory = options->server.load_memory};
    struct catalog *catalog = catalog_create(&where, err);
    if (!catalog)
        return false;

    struct catalog_query query = catalog_query_of(&plan.request.params);
    struct catalog_hold hold = {0};
    catalog_prefetch(catalog, &query);
    struct renderer *renderer = start_renderer(options, catalog, err);
    bool ok = renderer && acquire_with_progress(catalog, &query, &hold, err) &&
              check_scene_found(catalog, &plan, &hold, err) &&
              frame_request_finish(&plan.request, hold.scene_id, err) &&
              draw(renderer, &hold, &plan, options->output, err);
    catalog_release(catalog, &hold);
    catalog_destroy(catalog);
    renderer_destroy(renderer);
    return ok;
}
