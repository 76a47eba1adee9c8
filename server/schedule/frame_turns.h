/* One frame's turns at the scheduler's gates. */
#pragma once

#include "renderer/gpu/job.h"
#include "server/schedule/scheduler.h"

/* Fill in the first five members and zero the rest. */
struct frame_turns {
    struct ticket *ticket;
    uint64_t memory_budget;
    bool is_of_heavy_sweep;
    bool needs_encoder, is_slow_to_encode;

    double waited_ms;
    bool has_encoder;
    struct turn gpu, encoder;
};

/* For the renderer, which takes a turn for the frame and for anything that it has to build first.
 */
struct pacing frame_turns_pacing(struct frame_turns *turns);

/* Call it once the frame is drawn. Waits for an encoder, if one is needed and not in hand. */
bool frame_turns_take_encoder(struct frame_turns *turns, struct error *err);
/* Call it last, however the frame ends. */
void frame_turns_leave_encoder(struct frame_turns *turns, double encode_ms);
