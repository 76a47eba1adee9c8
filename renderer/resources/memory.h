/* The one policy for GPU memory.
 *
 * 1. What could not fit even alone is refused before anything is evicted for it.
 * 2. An allocation that does not fit evicts what is idle, cheapest to bring back first.
 * 3. A job that still does not fit frees what it has, waits for others to end, and starts again.
 * 4. Frames that wait hold their scenes, so scenes may not fill the budget. */
#pragma once

#include <pthread.h>

#include "renderer/base/numbers.h"
#include "renderer/gpu/job.h"
#include "renderer/scene/info.h"

/* The splats alone. */
uint64_t memory_of_splats(const struct scene_info *info);
/* With an allowance for derived data, but none for a transport. */
uint64_t memory_of_scene(const struct scene_info *info);

/* Some scenes together. */
struct scene_memory {
    uint64_t total, largest; /* of memory_of_scene() */
    uint32_t most_splats;    /* in one frame */
    uint64_t transport;      /* the most that building one takes; 0 if no frame needs one */
};

static inline void scene_memory_add(struct scene_memory *scenes, const struct scene_info *info)
{
    scenes->total += memory_of_scene(info);
    scenes->largest = max_u64(scenes->largest, memory_of_scene(info));
    scenes->most_splats = max_u64(scenes->most_splats, info->count);
}

/* A frame with objects, which draws so many splats and may build a transport of that size. */
void scene_memory_add_stage(struct scene_memory *scenes, uint32_t splats, uint64_t transport,
                            uint64_t budget);

/* Whether, all resident, they would leave too little for frames, and freeing some would help. */
bool scene_memory_crowds_frames(const struct scene_memory *scenes, uint64_t budget);

/* What the running jobs hold. Start it with MEMORY_LEDGER_EMPTY. Thread safe. */
struct memory_ledger {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t held;
    uint64_t released; /* ever */
    bool has_retrying_job;
};

#define MEMORY_LEDGER_EMPTY                                                                        \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER                     \
    }

/* One try at a job, which holds nothing once it has failed for lack of memory. */
typedef bool memory_attempt(void *context, struct error *err);

/* Rule 3: takes a turn for each try. `*unpaced_ms` is read after each, and zeroed. Fails with
 * ERROR_MEMORY if the job does not fit with no other in its way, and with ERROR_BUSY if others
 * never make way. */
bool memory_run_job(struct memory_ledger *ledger, const struct pacing *pacing,
                    struct job_outline job, double *unpaced_ms, memory_attempt *attempt,
                    void *context, struct error *err);
