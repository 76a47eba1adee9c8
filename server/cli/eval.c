#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/image/compare.h"
#include "renderer/image/picture_read.h"
#include "renderer/image/ssim.h"
#include "renderer/params/param_table.h"
#include "renderer/params/query.h"
#include "renderer/params/rules.h"
#include "server/cli/commands.h"
#include "server/cli/output.h"
#include "server/cli/photos.h"
#include "server/cli/studio.h"
#include "server/cli/terminal.h"
#include "server/schedule/remote_objects.h"

/* Shrinking a photograph rounds its sides, and some trainers crop it by a few pixels. */
#define SHAPE_TOLERANCE 0.02

enum { VIEWS_IN_HAND = 8 };

struct score {
    const struct camera *camera;
    char *photo;
    double psnr, ssim;
};

struct evaluation {
    const struct options *options;
    const struct studio *studio;
    const struct frame_params *params;
    char **names;
    struct score *scores;
    size_t count;
    atomic_size_t next;
    struct progress_bar bar;
    pthread_mutex_t saving;
};

static bool check_params(const struct frame_params *params, struct error *err)
{
    static const enum param_id chosen[] = {
        PARAM_WIDTH, PARAM_HEIGHT,   PARAM_CAMERA, PARAM_CAMERA_NAME, PARAM_POSE, PARAM_YAW,
        PARAM_PITCH, PARAM_DISTANCE, PARAM_FORMAT, PARAM_FRAMES,      PARAM_KEYS, PARAM_LAYERS};
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        if (param_given(params, chosen[i]))
            return error_set(err, ERROR_INVALID,
                             "eval draws each camera at its photograph's size: leave out %s",
                             param_table[chosen[i]].name);
    return params->background.kind == BACKGROUND_COLOR || !param_given(params, PARAM_BACKGROUND) ||
           error_set(err, ERROR_INVALID, "eval needs a colour for background, such as ffffff");
}

/* Naming a camera keeps a scene's own view from choosing a size or a lens. */
static bool complete_request(struct frame_request *request, struct error *err)
{
    const struct frame_params *params = &request->params;
    return check_params(params, err) && frame_request_set_query(request, "camera=0", err) &&
           (param_given(params, PARAM_BACKGROUND) ||
            frame_request_set_query(request, "background=000000", err)) &&
           (param_given(params, PARAM_MODE) || params_ask_for_light(params) ||
            frame_request_set_query(request, "mode=captured", err)) &&
           frame_request_check(request, err);
}

static bool check_options(const struct options *options, struct error *err)
{
    if (!options->photos)
        return error_set(err, ERROR_INVALID, "say where the photographs are with --photos DIR");
    const char *output = options->output;
    return !output || (output_is_named(output) && image_format_of_path(output) == FORMAT_PNG) ||
           error_set(err, ERROR_INVALID, "-o needs {name} and .png, as in renders/{name}.png");
}

static int compare_by_name(const void *a, const void *b)
{
    const struct camera *first = ((const struct score *)a)->camera;
    const struct camera *second = ((const struct score *)b)->camera;
    int order = strcmp(first->name, second->name);
    return order ? order : (first > second) - (first < second);
}

/* The papers hold out every Nth photograph by name. Inria's cameras.json has those first. */
static bool choose_views(struct evaluation *evaluation, struct error *err)
{
    const struct camera_set *cameras = evaluation->studio->hold.cameras;
    if (!cameras)
        return error_set(err, ERROR_NOT_FOUND,
                         "the scene has no cameras: name its folder, or give --cameras PATH");
    struct score *scores = evaluation->scores = calloc(cameras->count, sizeof *scores);
    if (!scores)
        return error_out_of_memory(err);
    for (size_t i = 0; i < cameras->count; i++)
        scores[i].camera = &cameras->cameras[i];
    if (cameras->format == CAMERAS_INRIA)
        qsort(scores, cameras->count, sizeof *scores, compare_by_name);
    for (size_t i = 0; i < cameras->count; i += max_u64(evaluation->options->every, 1))
        scores[evaluation->count++] = scores[i];
    evaluation->names = photo_names_make(cameras, err);
    return evaluation->names != NULL;
}

static int index_of(const struct evaluation *evaluation, const struct score *score)
{
    return (int)(score->camera - evaluation->studio->hold.cameras->cameras);
}

static bool find_photos(struct evaluation *evaluation, struct error *err)
{
    const struct score *first_missing = NULL;
    size_t missing = 0;
    for (size_t i = 0; i < evaluation->count; i++) {
        struct score *score = &evaluation->scores[i];
        char path[PATH_MAX];
        if (!photo_find(evaluation->options->photos, score->camera->name, path))
            first_missing = missing++ ? first_missing : score;
        else if (!(score->photo = strdup(path)))
            return error_out_of_memory(err);
    }
    return !first_missing ||
           error_set(err, ERROR_NOT_FOUND,
                     "%s has no PNG or JPEG for camera %d, \"%s\" (%zu of %zu are missing)",
                     evaluation->options->photos, index_of(evaluation, first_missing),
                     first_missing->camera->name, missing, evaluation->count);
}

static bool check_photo(const struct score *score, const struct image *photo, struct error *err)
{
    const struct camera *camera = score->camera;
    if (min_u64(photo->width, photo->height) < SSIM_WINDOW ||
        max_u64(photo->width, photo->height) > FRAME_SIDE_LIMIT)
        return error_set(err, ERROR_UNREADABLE, "%ux%u is not from %d to %d pixels a side",
                         photo->width, photo->height, SSIM_WINDOW, FRAME_SIDE_LIMIT);
    if (camera->fault)
        return true; /* drawing it says why */
    double stretch = (double)photo->width * camera->height / photo->height / camera->width;
    return fabs(stretch - 1) <= SHAPE_TOLERANCE + 1.0 / photo->width + 1.0 / photo->height ||
           error_set(err, ERROR_UNREADABLE, "%ux%u is not the shape of its camera, which is %dx%d",
                     photo->width, photo->height, camera->width, camera->height);
}

/* Beside a JPEG, a render would pass for the photograph next time. */
static bool check_apart(const char *render, const char *photo, struct error *err)
{
    return !output_is_beside(render, photo) ||
           error_set(err, ERROR_INVALID, "%s would lie among the photographs: name another folder",
                     render);
}

static bool save(struct evaluation *evaluation, const struct score *score,
                 const struct frame_params *params, struct image *render, struct error *err)
{
    char path[PATH_MAX];
    struct bytes query = {0};
    struct image_file file = {0};
    bool saved = output_name(evaluation->options->output,
                             evaluation->names[index_of(evaluation, score)], path, err) &&
                 check_apart(path, score->photo, err) &&
                 output_check(path, &score->photo, 1, err) &&
                 frame_params_query(params, &query, err) &&
                 image_encode(render, params, (const char *)query.data, &file, err);
    pthread_mutex_lock(&evaluation->saving);
    saved = saved && output_write(path, &file, err);
    pthread_mutex_unlock(&evaluation->saving);
    image_file_free(&file);
    bytes_free(&query);
    return saved;
}

static bool draw(const struct studio *studio, const struct frame_params *params,
                 struct image *render, struct error *err)
{
    struct frame frame;
    struct object_scene objects[OBJECT_LIMIT];
    object_scenes_choose(&studio->hold.objects, &params->objects, objects);
    struct draw_request request = {
        .frame = &frame, .scene = studio->hold.scene, .objects = objects, .env = studio->hold.env};
    struct job_timing timing;
    return frame_resolve(params, studio->hold.info, studio->hold.cameras, &frame, err) &&
           renderer_draw(studio->renderer, &request, render, &timing, err);
}

static bool score_view(struct evaluation *evaluation, struct score *score, struct error *err)
{
    struct image photo, render = {0};
    if (!picture_read(score->photo, &photo, err))
        return false;
    struct frame_params params = *evaluation->params;
    params.camera = index_of(evaluation, score);
    params.width = (int)photo.width;
    params.height = (int)photo.height;
    params.compression = COMPRESSION_SMALL; /* which gives plain pixels */
    params.given[PARAM_WIDTH] = params.given[PARAM_HEIGHT] = params.given[PARAM_COMPRESSION] = true;
    image_lay_over(&photo, params.background.color.rgb);

    struct image_difference difference = {0};
    bool scored =
        ((check_photo(score, &photo, err) && draw(evaluation->studio, &params, &render, err)) ||
         error_prefix(err, "%s", score->photo)) &&
        image_compare(&photo, &render, &difference, NULL, err) &&
        image_ssim(&photo, &render, &score->ssim, err) &&
        (!evaluation->options->output || save(evaluation, score, &params, &render, err));
    score->psnr = difference.psnr;
    image_free(&photo);
    image_free(&render);
    return scored;
}

static bool score_views(void *context, size_t thread, unsigned worker, struct error *err)
{
    (void)thread, (void)worker;
    struct evaluation *evaluation = context;
    for (size_t index; (index = evaluation->next++) < evaluation->count;) {
        if (!score_view(evaluation, &evaluation->scores[index], err)) {
            evaluation->next = evaluation->count;
            return false;
        }
        evaluation->bar.progress.done++;
    }
    return true;
}

static bool score_all(struct evaluation *evaluation, struct error *err)
{
    evaluation->bar.progress.total = evaluation->count;
    progress_bar_start(&evaluation->bar);
    bool scored = parallel_for(VIEWS_IN_HAND, score_views, evaluation, err);
    progress_bar_finish(&evaluation->bar);
    return scored;
}

/* JSON has no infinity. */
static json_t *psnr_json(double psnr)
{
    return isfinite(psnr) ? json_real(psnr) : json_null();
}

static bool print_scores(const struct evaluation *evaluation, struct error *err)
{
    json_t *views = json_array();
    double psnr = 0, ssim = 0;
    for (size_t i = 0; i < evaluation->count; i++) {
        const struct score *score = &evaluation->scores[i];
        json_array_append_new(views, json_pack("{ss si so sf}", "name", score->camera->name,
                                               "camera", index_of(evaluation, score), "psnr",
                                               psnr_json(score->psnr), "ssim", score->ssim));
        psnr += score->psnr / (double)evaluation->count;
        ssim += score->ssim / (double)evaluation->count;
    }
    bool is_whole = json_array_size(views) == evaluation->count;
    json_t *result = json_pack("{so so sf}", "views", views, "psnr", psnr_json(psnr), "ssim", ssim);
    is_whole = is_whole && result;
    if (is_whole) {
        json_dumpf(result, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(7));
        putchar('\n');
    }
    json_decref(result);
    return is_whole || error_out_of_memory(err);
}

/* The views differ only in their cameras, so the first stands for all. */
static void tell_notices(const struct evaluation *evaluation)
{
    const struct catalog_hold *hold = &evaluation->studio->hold;
    char notice[NOTICE_SIZE] = "";
    notice_add(notice, hold->notice);
    struct frame_params params = *evaluation->params;
    params.camera = index_of(evaluation, evaluation->scores);
    struct frame frame;
    struct error ignored;
    if (frame_resolve(&params, hold->info, hold->cameras, &frame, &ignored))
        remote_objects_of_frame(&hold->objects, hold->info, &frame, notice);
    if (notice[0])
        terminal_say("%s", notice);
}

bool command_eval(const struct options *options, struct error *err)
{
    struct render_plan plan = {0};
    struct studio studio = {0};
    struct evaluation evaluation = {.options = options,
                                    .studio = &studio,
                                    .params = &plan.request.params,
                                    .bar = {.label = "Scoring",
                                            .unit = "views",
                                            .preparing = studio_preparing,
                                            .context = &studio},
                                    .saving = PTHREAD_MUTEX_INITIALIZER};
    bool ok = check_options(options, err) && render_plan_read(options, &plan, err) &&
              complete_request(&plan.request, err) && studio_open(&studio, options, &plan, err) &&
              choose_views(&evaluation, err) && find_photos(&evaluation, err) &&
              score_all(&evaluation, err) && print_scores(&evaluation, err);
    if (ok)
        tell_notices(&evaluation);
    for (size_t i = 0; i < evaluation.count; i++)
        free(evaluation.scores[i].photo);
    free(evaluation.scores);
    photo_names_free(evaluation.names);
    studio_close(&studio);
    render_plan_free(&plan);
    return ok;
}
