#include "server/schedule/layers.h"

#include <pthread.h>
#include <stdlib.h>

#include "renderer/base/parallel.h"

struct crew {
    const struct production *production;
    const struct layer_order *order;
    atomic_int next_frame;
    pthread_mutex_t report_lock;
    struct production_report *report;
};

struct delivery {
    const struct layer_order *order;
    int frame;
};

static bool deliver(void *context, struct image *images, struct error *err)
{
    const struct delivery *delivery = context;
    return delivery->order->take(delivery->order->context, delivery->frame, images, err);
}

/* `frames` has room for one in each mode. */
static bool make_frame(struct crew *crew, int index, struct frame *frames, struct error *err)
{
    const struct sequence *sequence = crew->production->sequence;
    struct frame_params params;
    if (!sequence_frame(sequence, index, &params, frames, err))
        return false;
    for (unsigned i = 0; i < crew->order->count; i++)
        if (!sequence_layer(sequence, &params, crew->order->modes[i], &frames[i], err))
            return false;
    /* A sweep's views make way for its next ones, and push out nobody else's. */
    struct frame_order order = {
        .frames = frames,
        .count = crew->order->count,
        .view_reuse = frame_request_is_sweep(sequence->request) ? REUSE_NEVER : REUSE_UNKNOWN,
        .encode = deliver,
        .context = &(struct delivery){crew->order, index}};
    struct production_report report;
    if (!production_run(crew->production, &order, &report, err))
        return false;
    pthread_mutex_lock(&crew->report_lock);
    production_report_add(crew->report, &report);
    pthread_mutex_unlock(&crew->report_lock);
    return true;
}

static bool make_frames(void *context, size_t thread, unsigned worker, struct error *err)
{
    (void)thread, (void)worker;
    struct crew *crew = context;
    int count = crew->production->sequence->count;
    struct frame *frames = malloc(crew->order->count * sizeof *frames);
    bool made = frames || error_out_of_memory(err);
    for (int index; made && (index = crew->next_frame++) < count;)
        made = make_frame(crew, index, frames, err);
    crew->next_frame = count; /* after a failure, this stops the others */
    free(frames);
    return made;
}

bool produce_layers(const struct production *production, const struct layer_order *order,
                    struct production_report *report, struct error *err)
{
    struct crew crew = {.production = production,
                        .order = order,
                        .report_lock = PTHREAD_MUTEX_INITIALIZER,
                        .report = report};
    size_t depth = production_depth(production, order->count, err);
    return depth > 0 && parallel_for(depth, make_frames, &crew, err);
}
