#include "server/schedule/production.h"

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/image/encode.h"
#include "server/schedule/frame_turns.h"

enum {
    SHARED_PIPELINE_DEPTH = 3,     /* frames of one sweep in hand at once, in the daemon */
    LIGHT_PIPELINE_DEPTH = 4,      /* the same, of light frames */
    PIPELINE_PIXELS = 64 << 20,    /* and their pixels together, anywhere */
    QUICK_ENCODE_PIXELS = 1 << 16, /* any encoder is quick on so few */
    QUICK_JPEG_PIXELS = 1920 * 1080,
    LIGHT_FRAME_PIXELS = 512 * 512,
};

static uint64_t pixels_of(const struct frame *frame)
{
    return (uint64_t)frame->camera.width * (uint64_t)frame->camera.height;
}

/* Such a frame leaves a card idle for much of its turn, while it is submitted and awaited, so a
 * sweep of them needs more slots. One that proves long still yields, and is then heavy. */
static bool is_light(const struct production *production, const struct frame *frame)
{
    return !renderer_device(production->renderer)->is_cpu && pixels_of(frame) <= LIGHT_FRAME_PIXELS;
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
        .is_of_heavy_sweep =
            frame_request_is_sweep(production->sequence->request) && !is_light(production, frame),
        .needs_encoder =
            production->ticket && !image_kind_is_encoded(image_kind_needed(params, device->is_cpu)),
        .is_slow_to_encode = pixels_of(frame) > quick_pixels};
}

bool production_run(const struct production *production, const struct frame_order *order,
                    struct production_report *report, struct error *err)
{
    const struct frame *frame = order->frames;
    struct frame_turns turns = describe_turns(production, frame);
    struct pacing pacing = frame_turns_pacing(&turns);
    struct object_scene objects[OBJECT_LIMIT];
    object_scenes_choose(production->objects, &frame->params.objects, objects);
    struct draw_request request = {.frame = frame,
                                   .scene = production->scene,
                                   .objects = objects,
                                   .env = production->env,
                                   .view_reuse = order->view_reuse,
                                   .time_passes = production->time_passes,
                                   .may_borrow = true,
                                   .pacing = production->ticket ? &pacing : NULL};
    struct image images[MODE_LIMIT];
    bool drawn = renderer_draw_modes(production->renderer, &request, order->count, images,
                                     &report->gpu, err);
    bool made = drawn && frame_turns_take_encoder(&turns, err);
    double start = clock_ms();
    made = made && order->encode(order->context, images, err);
    for (unsigned i = 0; drawn && i < order->count; i++)
        image_free(&images[i]);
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
}

/* Resolving the last frame as well refuses a range that runs past the cameras before any work. */
size_t production_depth(const struct production *production, unsigned images, struct error *err)
{
    int count = production->sequence->count;
    uint64_t depth = PARALLEL_WORKER_LIMIT;
    const int ends[] = {0, count - 1};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct frame_params params;
        struct frame frame;
        if (!sequence_frame(production->sequence, ends[i], &params, &frame, err))
            return 0;
        if (production->ticket)
            depth = min_u64(depth, is_light(production, &frame) ? LIGHT_PIPELINE_DEPTH
                                                                : SHARED_PIPELINE_DEPTH);
        depth = min_u64(depth, divide_up(PIPELINE_PIXELS, pixels_of(&frame) * images));
    }
    return min_u64(depth, (uint64_t)count);
}
