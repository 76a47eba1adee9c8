#include "server/schedule/produce.h"

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/image/apng.h"
#include "renderer/params/query.h"
#include "server/schedule/frame_turns.h"

enum {
    SHARED_PIPELINE_DEPTH = 3,     /* frames of one sweep in hand at once, in the daemon */
    PIPELINE_PIXELS = 64 << 20,    /* and their pixels together, anywhere */
    QUICK_ENCODE_PIXELS = 1 << 16, /* any encoder is quick on so few */
    QUICK_JPEG_PIXELS = 1920 * 1080,
};

static uint64_t pixels_of(const struct frame *frame)
{
    return (uint64_t)frame->camera.width * (uint64_t)frame->camera.height;
}

static struct frame_turns describe_turns(const struct production *production,
                                         const struct frame *frame)
{
    const struct frame_params *params = &frame->params;
    const struct gpu_info *device = renderer_device(production->renderer);
    uint64_t quick_pixels = params->format == FORMAT_JPEG ? QUICK_JPEG_PIXELS : QUICK_ENCODE_PIXELS;
    return (struct frame_turns){
        .ticket = production->ticket,
        .memory_budget = device->memory_budget,
        .is_of_sweep = frame_request_is_sweep(production->sequence->request),
        .needs_encoder = production->ticket &&
                         !image_kind_is_compressed(image_kind_needed(params, device->is_cpu)),
        .is_slow_to_encode = pixels_of(frame) > quick_pixels};
}

static bool make_file(const struct production *production, const struct frame *frame,
                      const char *query, enum layer_reuse view_reuse, struct image_file *file,
                      struct production_report *report, struct error *err)
{
    struct frame_turns turns = describe_turns(production, frame);
    struct pacing pacing = frame_turns_pacing(&turns);
    struct object_scene objects[OBJECT_LIMIT];
    object_scenes_choose(production->objects, &frame->params.objects, objects);
    struct draw_request request = {.frame = frame,
                                   .scene = production->scene,
                                   .objects = objects,
                                   .env = production->env,
                                   .view_reuse = view_reuse,
                                   .time_passes = production->time_passes,
                                   .may_borrow = true,
                                   .pacing = production->ticket ? &pacing : NULL};
    struct image image = {0};
    bool made = renderer_draw(production->renderer, &request, &image, &report->gpu, err);
    if (made && !frame_turns_take_encoder(&turns, err)) {
        image_free(&image);
        made = false;
    }
    double start = clock_ms();
    made = made && image_encode(&image, &frame->params, query, file, err);
    report->host_encode = clock_ms() - start;
    frame_turns_leave_encoder(&turns, report->host_encode);
    report->queue = turns.waited_ms;
    return made;
}

void production_report_add(struct production_report *sum, const struct production_report *frame)
{
    struct production_report before = *sum;
    *sum = *frame;
    sum->queue += before.queue;
    sum->host_encode += before.host_encode;
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        sum->gpu.phases[phase] += before.gpu.phases[phase];
    if (!sum->notice)
        sum->notice = before.notice;
}

/* One after another, so that each finds in the cache what the first has splatted. A sweep's
 * views then make way for its next ones, and not anybody else's. */
static bool make_layers(const struct production *production, const struct frame_params *params,
                        struct image_file *files, struct production_report *sum, struct error *err)
{
    bool is_sweep = frame_request_is_sweep(production->sequence->request);
    for (unsigned i = 0; i < production->mode_count; i++) {
        struct frame frame;
        struct production_report report = {0};
        enum layer_reuse reuse = !is_sweep                        ? REUSE_UNKNOWN
                                 : i + 1 < production->mode_count ? REUSE_SOON
                                                                  : REUSE_NEVER;
        if (!sequence_layer(production->sequence, params, production->modes[i], &frame, err) ||
            !make_file(production, &frame, NULL, reuse, &files[i], &report, err))
            return false;
        production_report_add(sum, &report);
    }
    return true;
}

static bool produce_frame(const struct production *production, int index, struct image_file *file,
                          struct production_report *report, struct error *err)
{
    struct frame_params params;
    struct frame frame;
    if (!sequence_frame(production->sequence, index, &params, &frame, err))
        return false;
    report->notice = frame.notice;
    if (production->mode_count > 0)
        return make_layers(production, &params, file, report, err);

    struct bytes query = {0};
    bool made =
        frame_params_query(&params, &query, err) &&
        make_file(production, &frame, (const char *)query.data, REUSE_UNKNOWN, file, report, err);
    bytes_free(&query);
    return made;
}

/* Several threads each make a frame, wait until it is the next one, and pass it on. */
struct pipeline {
    const struct production *production;
    frame_sink *sink;
    void *context;
    struct production_report *report;
    struct error *err;
    atomic_int next_to_make;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    int next_to_pass;
    bool failed;
};

static bool advance(struct pipeline *pipeline, int index, struct error *err)
{
    struct image_file files[MODE_LIMIT] = {0};
    struct production_report report = {0};
    bool made = produce_frame(pipeline->production, index, files, &report, err);

    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->failed && pipeline->next_to_pass != index)
        pthread_cond_wait(&pipeline->advanced, &pipeline->lock);
    bool passed = !pipeline->failed && made && pipeline->sink(pipeline->context, index, files, err);
    if (passed) {
        production_report_add(pipeline->report, &report);
        pipeline->next_to_pass++;
        if (pipeline->production->progress)
            pipeline->production->progress->done++;
    } else if (!pipeline->failed) {
        pipeline->failed = true;
        *pipeline->err = *err;
    }
    pthread_cond_broadcast(&pipeline->advanced);
    pthread_mutex_unlock(&pipeline->lock);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        image_file_free(&files[i]);
    return passed;
}

static bool run_pipeline(void *context, size_t thread, unsigned worker, struct error *err)
{
    (void)thread, (void)worker;
    struct pipeline *pipeline = context;
    int count = pipeline->production->sequence->count;
    for (int index; (index = pipeline->next_to_make++) < count;)
        if (!advance(pipeline, index, err))
            break;
    return true;
}

/* Resolving the last frame as well refuses a range that runs past the cameras before any work. */
static size_t pipeline_depth(const struct production *production, int count, struct error *err)
{
    uint64_t depth = production->ticket ? SHARED_PIPELINE_DEPTH : PARALLEL_WORKER_LIMIT;
    const int ends[] = {0, count - 1};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct frame_params params;
        struct frame frame;
        if (!sequence_frame(production->sequence, ends[i], &params, &frame, err))
            return 0;
        uint64_t pixels = pixels_of(&frame) * max_u64(production->mode_count, 1);
        depth = min_u64(depth, divide_up(PIPELINE_PIXELS, pixels));
    }
    return min_u64(depth, (uint64_t)count);
}

bool produce_frames(const struct production *production, frame_sink *sink, void *context,
                    struct production_report *report, struct error *err)
{
    *report = (struct production_report){0};
    int count = production->sequence->count;
    if (production->progress)
        production->progress->total = (uint64_t)count;
    struct pipeline pipeline = {.production = production,
                                .sink = sink,
                                .context = context,
                                .report = report,
                                .err = err,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .advanced = PTHREAD_COND_INITIALIZER};
    size_t depth = pipeline_depth(production, count, err);
    return depth > 0 && parallel_for(depth, run_pipeline, &pipeline, err) && !pipeline.failed;
}

struct animation {
    struct apng apng;
    struct ticket *ticket;
};

static bool add_to_animation(void *context, int index, const struct image_file *file,
                             struct error *err)
{
    (void)index;
    struct animation *animation = context;
    bool added = apng_add(&animation->apng, file, err);
    ticket_hold(animation->ticket, QUOTA_REPLY_BYTES, animation->apng.file.size);
    return added;
}

static bool produce_animation(const struct production *production, struct image_file *file,
                              struct production_report *report, struct error *err)
{
    struct bytes query = {0};
    bool made = frame_request_query(production->sequence->request, &query, err);
    struct animation animation = {.apng = {.frame_count = (uint32_t)production->sequence->count,
                                           .query = (const char *)query.data},
                                  .ticket = production->ticket};
    made = made && produce_frames(production, add_to_animation, &animation, report, err) &&
           apng_finish(&animation.apng, file, err);
    apng_free(&animation.apng);
    bytes_free(&query);
    return made;
}

bool produce_file_check(const struct frame_request *request, struct error *err)
{
    if (!frame_request_is_sweep(request))
        return true;
    if (format_is_array(request->params.format))
        return frame_request_count(request) <= ARRAY_FRAME_LIMIT ||
               error_set_field(err, "frames", "an array holds at most %d frames",
                               ARRAY_FRAME_LIMIT);
    if (request->params.format != FORMAT_PNG)
        return error_set_field(err, "format",
                               "a whole sweep in one file is an animated PNG or an array: use "
                               "format=png, npy or npz, or "
                               "ask for one frame at a time with frame=K");
    if (frame_request_count(request) > ANIMATION_FRAME_LIMIT)
        return error_set_field(err, "frames",
                               "an animated PNG holds at most %d frames: use fewer, or ask for "
                               "one frame at a time with frame=K",
                               ANIMATION_FRAME_LIMIT);
    return true;
}

bool produce_file(const struct production *production, struct image_file *file,
                  struct production_report *report, struct error *err)
{
    *report = (struct production_report){0};
    *file = (struct image_file){0};
    bool made = produce_file_check(production->sequence->request, err) &&
                (frame_request_is_sweep(production->sequence->request)
                     ? produce_animation(production, file, report, err)
                     : produce_frame(production, 0, file, report, err));
    ticket_hold(production->ticket, QUOTA_REPLY_BYTES, file->size);
    return made;
}
