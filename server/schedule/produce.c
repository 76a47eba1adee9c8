#include "server/schedule/produce.h"

#include "renderer/base/parallel.h"
#include "renderer/image/apng.h"
#include "renderer/params/query.h"
#include "server/schedule/layered_exr.h"
#include "server/schedule/scheduler.h"

struct file_order {
    const struct frame_params *params;
    struct bytes query;
    struct image_file *file;
};

static bool encode_file(void *context, struct image *image, struct error *err)
{
    const struct file_order *own = context;
    return image_encode(image, own->params, (const char *)own->query.data, own->file, err);
}

static bool produce_frame(const struct production *production, int index, struct image_file *file,
                          struct production_report *report, struct error *err)
{
    struct frame_params params;
    struct frame frame;
    struct file_order own = {.params = &frame.params, .file = file};
    struct frame_order order = {
        .frames = &frame, .count = 1, .encode = encode_file, .context = &own};
    bool made = sequence_frame(production->sequence, index, &params, &frame, err) &&
                frame_params_query(&params, &own.query, err) &&
                production_run(production, &order, report, err);
    bytes_free(&own.query);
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
    struct image_file file = {0};
    struct production_report report = {0};
    bool made = produce_frame(pipeline->production, index, &file, &report, err);

    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->failed && pipeline->next_to_pass != index)
        pthread_cond_wait(&pipeline->advanced, &pipeline->lock);
    bool passed = !pipeline->failed && made && pipeline->sink(pipeline->context, index, &file, err);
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
    image_file_free(&file);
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
    size_t depth = production_depth(production, 1, err);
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

bool produce_sequence_check(const struct sequence *sequence, struct error *err)
{
    const struct frame_params *params = &sequence->request->params;
    bool is_layered_exr = params->layers && params->format == FORMAT_EXR;
    return produce_file_check(sequence->request, err) &&
           (!is_layered_exr || layered_exr_check(sequence, err));
}

bool produce_file(const struct production *production, struct image_file *file,
                  struct production_report *report, struct error *err)
{
    *report = (struct production_report){0};
    *file = (struct image_file){0};
    const struct frame_request *request = production->sequence->request;
    bool made;
    if (request->params.layers)
        made = produce_layered_exr(production, file, report, err);
    else if (frame_request_is_sweep(request))
        made = produce_file_check(request, err) && produce_animation(production, file, report, err);
    else
        made = produce_frame(production, 0, file, report, err);
    ticket_hold(production->ticket, QUOTA_REPLY_BYTES, file->size);
    return made;
}
