#include "server/schedule/produce.h"

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/image/apng.h"
#include "renderer/params/query.h"
#include "server/schedule/scheduler.h"

enum {
    SHARED_PIPELINE_DEPTH = 3,     /* frames of one sweep in hand at once, in the daemon */
    PIPELINE_PIXELS = 64 << 20,    /* and their pixels together, anywhere */
    QUICK_ENCODE_PIXELS = 1 << 16, /* any encoder is quick on so few */
};

/* One frame on its way. */
struct work {
    const struct production *production;
    struct frame frame;
    bool heavy;
    struct turn lane;
    struct production_report *report;
};

static uint64_t pixels_of(const struct frame *frame)
{
    return (uint64_t)frame->camera.width * (uint64_t)frame->camera.height;
}

static bool take_turn(struct work *work, enum resource resource, bool heavy, struct turn *turn,
                      struct error *err)
{
    double start = clock_ms();
    bool entered = ticket_enter(work->production->ticket, resource, heavy, turn, err);
    work->report->queue += clock_ms() - start;
    return entered;
}

static bool enter_gpu(void *context, uint64_t memory, struct error *err)
{
    (void)memory;
    struct work *work = context;
    return take_turn(work, RESOURCE_LANE, work->heavy, &work->lane, err);
}

static bool let_others_pass(void *context, double gpu_ms, struct error *err)
{
    (void)gpu_ms;
    struct work *work = context;
    double start = clock_ms();
    bool go_on = ticket_pause(work->production->ticket, RESOURCE_LANE, &work->lane);
    work->report->queue += clock_ms() - start;
    return go_on || error_set(err, ERROR_CANCELLED, "the frame is no longer wanted");
}

static void leave_gpu(void *context, double gpu_ms)
{
    (void)gpu_ms;
    struct work *work = context;
    ticket_leave(work->production->ticket, RESOURCE_LANE, &work->lane);
}

static bool is_abandoned(void *context)
{
    const struct ticket *ticket = ((struct work *)context)->production->ticket;
    return ticket->is_abandoned(ticket->context);
}

static bool draw_and_encode(struct work *work, const char *query, struct image_file *file,
                            struct error *err)
{
    const struct production *production = work->production;
    struct pacing pacing = {enter_gpu, let_others_pass, leave_gpu, is_abandoned, work};
    struct draw_request request = {.frame = &work->frame,
                                   .scene = production->scene,
                                   .env = production->env,
                                   .time_passes = production->time_passes,
                                   .may_borrow = true,
                                   .pacing = production->ticket ? &pacing : NULL};
    struct image image = {0};
    if (!renderer_draw(production->renderer, &request, &image, &work->report->gpu, err))
        return false;

    double start = clock_ms();
    bool encoded = image_encode(&image, &work->frame.params, query, file, err);
    work->report->host_encode = clock_ms() - start;
    return encoded;
}

/* The encoder's turn comes before the draw, so that raw images cannot pile up behind it. */
static bool make_file(struct work *work, const char *query, struct image_file *file,
                      struct error *err)
{
    const struct frame_params *params = &work->frame.params;
    if (image_kind_needed(params) == IMAGE_DEFLATED)
        return draw_and_encode(work, query, file, err);

    bool is_slow = params->format != FORMAT_JPEG && pixels_of(&work->frame) > QUICK_ENCODE_PIXELS;
    struct turn encoder;
    if (!take_turn(work, RESOURCE_ENCODER, work->heavy || is_slow, &encoder, err))
        return false;
    bool made = draw_and_encode(work, query, file, err);
    ticket_leave(work->production->ticket, RESOURCE_ENCODER, &encoder);
    return made;
}

static bool is_heavy(const struct production *production, const struct frame *frame)
{
    uint64_t samples = pixels_of(frame) * (uint64_t)(frame->params.samples * frame->params.samples);
    return production->ticket && (frame_request_is_sweep(production->request) ||
                                  samples > production->ticket->scheduler->heavy_samples);
}

static bool produce_frame(const struct production *production, int index, struct image_file *file,
                          struct production_report *report, struct error *err)
{
    struct work work = {.production = production, .report = report};
    struct frame_params params;
    frame_request_at(production->request, index, &params);
    if (!frame_resolve(&params, production->info, production->cameras, &work.frame, err))
        return false;
    report->notice = work.frame.notice;
    work.heavy = is_heavy(production, &work.frame);

    struct bytes query = {0};
    bool made = frame_params_query(&params, &query, err) &&
                make_file(&work, (const char *)query.data, file, err);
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

static void add_report(struct production_report *sum, const struct production_report *frame)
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

static bool advance(struct pipeline *pipeline, int index, struct error *err)
{
    struct image_file file = {0};
    struct production_report report = {0};
    bool made = produce_frame(pipeline->production, index, &file, &report, err);

    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->failed && pipeline->next_to_pass != index)
        pthread_cond_wait(&pipeline->advanced, &pipeline->lock);
    bool passed = !pipeline->failed && made && pipeline->sink(pipeline->context, index, &file, err);
    if (passed) {
        add_report(pipeline->report, &report);
        pipeline->next_to_pass++;
        if (pipeline->production->progress)
            pipeline->production->progress->done++;
    } else if (!pipeline->failed) {
        pipeline->failed = true;
        *pipeline->err = *err;
    }
    pthread_cond_broadcast(&pipeline->advanced);
    pthread_mutex_unlock(&pipeline->lock);
    image_file_free(&file);
    return passed;
}

static bool run_pipeline(void *context, size_t thread, unsigned worker, struct error *err)
{
    (void)thread, (void)worker;
    struct pipeline *pipeline = context;
    int count = frame_request_count(pipeline->production->request);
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
        frame_request_at(production->request, ends[i], &params);
        if (!frame_resolve(&params, production->info, production->cameras, &frame, err))
            return 0;
        depth = min_u64(depth, divide_up(PIPELINE_PIXELS, pixels_of(&frame)));
    }
    return min_u64(depth, (uint64_t)count);
}

bool produce_frames(const struct production *production, frame_sink *sink, void *context,
                    struct production_report *report, struct error *err)
{
    *report = (struct production_report){0};
    int count = frame_request_count(production->request);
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
    bool made = frame_request_query(production->request, &query, err);
    struct animation animation = {
        .apng = {.frame_count = (uint32_t)frame_request_count(production->request),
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
    if (request->params.format != FORMAT_PNG)
        return error_set_field(err, "format",
                               "a whole sweep in one file is an animated PNG: use format=png, or "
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
    bool made = produce_file_check(production->request, err) &&
                (frame_request_is_sweep(production->request)
                     ? produce_animation(production, file, report, err)
                     : produce_frame(production, 0, file, report, err));
    ticket_hold(production->ticket, QUOTA_REPLY_BYTES, file->size);
    return made;
}
