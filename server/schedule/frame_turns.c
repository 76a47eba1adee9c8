#include "server/schedule/frame_turns.h"

#include "renderer/base/clock.h"

static struct gate *gate_of(const struct frame_turns *turns, enum resource resource)
{
    return &turns->ticket->scheduler->gates[resource];
}

static bool enter(struct frame_turns *turns, enum resource resource, struct turn *turn,
                  struct error *err)
{
    double start = clock_ms();
    bool entered = ticket_enter(turns->ticket, resource, turn, err);
    turns->waited_ms += clock_ms() - start;
    return entered;
}

bool frame_turns_take_encoder(struct frame_turns *turns, struct error *err)
{
    if (!turns->needs_encoder || turns->has_encoder)
        return true;
    turns->encoder = (struct turn){.heavy = turns->is_of_heavy_sweep || turns->is_slow_to_encode};
    turns->has_encoder = enter(turns, RESOURCE_ENCODER, &turns->encoder, err);
    return turns->has_encoder;
}

void frame_turns_leave_encoder(struct frame_turns *turns, double encode_ms)
{
    if (turns->has_encoder)
        gate_leave(gate_of(turns, RESOURCE_ENCODER), &turns->encoder, encode_ms);
    turns->has_encoder = false;
}

/* The encoder comes first, so that raw images cannot pile up behind it. */
static bool enter_gpu(void *context, struct job_outline job, struct error *err)
{
    struct frame_turns *turns = context;
    turns->gpu = (struct turn){.heavy = turns->is_of_heavy_sweep,
                               .memory = (double)job.memory / (double)turns->memory_budget};
    return (!job.ends_frame || frame_turns_take_encoder(turns, err)) &&
           enter(turns, RESOURCE_GPU, &turns->gpu, err);
}

/* A frame that is long on the GPU would keep its encoder idle. */
static bool yield_gpu(void *context, double gpu_ms, struct error *err)
{
    struct frame_turns *turns = context;
    frame_turns_leave_encoder(turns, 0);
    double start = clock_ms();
    bool may_go_on = gate_yield(gate_of(turns, RESOURCE_GPU), &turns->gpu, gpu_ms, err);
    turns->waited_ms += clock_ms() - start;
    return may_go_on;
}

static void leave_gpu(void *context, double gpu_ms)
{
    struct frame_turns *turns = context;
    gate_leave(gate_of(turns, RESOURCE_GPU), &turns->gpu, gpu_ms);
}

static bool is_abandoned(void *context)
{
    const struct ticket *ticket = ((struct frame_turns *)context)->ticket;
    return ticket->is_abandoned(ticket->context);
}

struct pacing frame_turns_pacing(struct frame_turns *turns)
{
    return (struct pacing){enter_gpu, yield_gpu, leave_gpu, is_abandoned, turns};
}
