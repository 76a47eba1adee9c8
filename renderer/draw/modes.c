#include "renderer/draw/modes.h"

/* Past this a submission's own cost does not count, and the read-back memory would. */
enum { SHARED_JOB_PIXELS = 4 << 20 };

struct mode_queue {
    const struct frame_plan *plans;
    struct image *images;
    unsigned count, taken;
    bool is_taken[MODE_LIMIT];
};

static void take(struct mode_queue *queue, unsigned index, struct draw_order *order)
{
    queue->is_taken[index] = true;
    queue->taken++;
    order->outputs[order->output_count++] =
        (struct draw_output){&queue->plans[index], &queue->images[index]};
}

/* Takes that plan, and the later ones that can join its job. */
static void fill_order(struct mode_queue *queue, unsigned first, struct draw_order *order)
{
    const struct frame_plan *leader = &queue->plans[first];
    bool is_small = leader->output.image.width * leader->output.image.height <= SHARED_JOB_PIXELS;
    take(queue, first, order);
    for (unsigned i = first + 1; i < queue->count; i++) {
        const struct frame_plan *plan = &queue->plans[i];
        if (queue->is_taken[i])
            continue;
        if (is_small && order->output_count < OUTPUT_LIMIT &&
            frame_plans_differ_only_in_shading(leader, plan))
            take(queue, i, order);
        else if (frame_plan_splatting(plan) == frame_plan_splatting(leader))
            order->view_reuse = REUSE_SOON;
    }
    order->ends_frame = queue->taken == queue->count;
}

bool draw_modes(const struct runner *runner, const struct draw_request *request,
                const struct frame_plan *plans, unsigned count, struct image *images,
                struct job_timing *timing, struct error *err)
{
    struct mode_queue queue = {.plans = plans, .images = images, .count = count};
    for (unsigned i = 0; i < count; i++)
        images[i] = (struct image){0};
    bool drawn = true;
    for (unsigned i = 0; drawn && i < count; i++) {
        if (queue.is_taken[i])
            continue;
        struct draw_order order = {.view_reuse = request->view_reuse};
        fill_order(&queue, i, &order);
        drawn = draw_job(runner, request, &order, timing, err);
    }
    for (unsigned i = 0; !drawn && i < count; i++)
        image_free(&images[i]);
    return drawn;
}
