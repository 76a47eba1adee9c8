#include "renderer/draw/modes.h"

/* Past this a submission's own cost does not count, and the read-back memory would. */
enum { SHARED_JOB_PIXELS = 4 << 20 };

struct mode_queue {
    struct frame_plan *plans;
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

static bool has_room(const struct draw_order *order)
{
    const struct image *image = &order->outputs[0].plan->output.image;
    return image->width * image->height <= SHARED_JOB_PIXELS && order->output_count < OUTPUT_LIMIT;
}

/* Where no other image needs the G-buffer's colours, the captured one is blended from its lists. */
static void take_captured(struct mode_queue *queue, struct frame_plan *leader,
                          struct draw_order *order)
{
    bool can_join = has_room(order) && order->view_reuse != REUSE_SOON;
    for (unsigned i = 0; can_join && i < order->output_count; i++)
        can_join = frame_plan_can_carry_captured(order->outputs[i].plan);
    for (unsigned i = 0; can_join && i < queue->count; i++)
        if (!queue->is_taken[i] && frame_plan_only_shades_captured(&queue->plans[i])) {
            leader->layers[0].with_captured = true;
            take(queue, i, order);
            return;
        }
}

/* Takes that plan, and the others that can join its job. */
static void fill_order(struct mode_queue *queue, unsigned first, struct draw_order *order)
{
    struct frame_plan *leader = &queue->plans[first];
    take(queue, first, order);
    for (unsigned i = first + 1; i < queue->count; i++) {
        const struct frame_plan *plan = &queue->plans[i];
        if (queue->is_taken[i] || plan->mode->is_captured)
            continue;
        if (has_room(order) && frame_plans_differ_only_in_shading(leader, plan))
            take(queue, i, order);
        else if (frame_plan_splatting(plan) == frame_plan_splatting(leader))
            order->view_reuse = REUSE_SOON;
    }
    take_captured(queue, leader, order);
    order->ends_frame = queue->taken == queue->count;
}

/* A captured image waits until last, for a job that it can join. */
static unsigned next_leader(const struct mode_queue *queue)
{
    unsigned last = 0;
    for (unsigned i = 0; i < queue->count; i++) {
        if (queue->is_taken[i])
            continue;
        if (!queue->plans[i].mode->is_captured)
            return i;
        last = i;
    }
    return last;
}

bool draw_modes(const struct runner *runner, const struct draw_request *request,
                struct frame_plan *plans, unsigned count, struct image *images,
                struct job_timing *timing, struct error *err)
{
    struct mode_queue queue = {.plans = plans, .images = images, .count = count};
    for (unsigned i = 0; i < count; i++)
        images[i] = (struct image){0};
    bool drawn = true;
    while (drawn && queue.taken < count) {
        struct draw_order order = {.view_reuse = request->view_reuse};
        fill_order(&queue, next_leader(&queue), &order);
        drawn = draw_job(runner, request, &order, timing, err);
    }
    for (unsigned i = 0; !drawn && i < count; i++)
        image_free(&images[i]);
    return drawn;
}
