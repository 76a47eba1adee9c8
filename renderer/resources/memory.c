#include "renderer/resources/memory.h"

#include <math.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/scene/scene.h"

enum {
    /* Bytes for each splat. */
    DERIVED_BYTES = 16,
    WORKING_BYTES = 56,
    /* Jobs that together hold under this share of another's need are not what is in its way. */
    SLIGHT_DIVISOR = 16,
    HANG_UP_CHECK_MS = 50,
    RETRY_MS = 1000,
    PATIENCE_MS = 30000,
};

uint64_t memory_of_splats(const struct scene_info *info)
{
    return (uint64_t)info->chunk_count * CHUNK_SPLATS * scene_plane_count(info) * sizeof(uint32_t);
}

uint64_t memory_of_scene(const struct scene_info *info)
{
    return memory_of_splats(info) + (uint64_t)info->count * DERIVED_BYTES;
}

/* No room is kept for what could never fit. */
void scene_memory_add_stage(struct scene_memory *scenes, uint32_t splats, uint64_t transport,
                            uint64_t budget)
{
    if ((uint64_t)splats * WORKING_BYTES > budget)
        return;
    scenes->most_splats = max_u64(scenes->most_splats, splats);
    if (transport <= budget)
        scenes->transport = max_u64(scenes->transport, transport);
}

/* A quarter of the budget is left for layers and pixels, and a transport may have half of that.
 * There need be room for only one, since those of other scenes can be evicted. */
static uint64_t room_for_frames(const struct scene_memory *scenes, uint64_t budget)
{
    return (uint64_t)scenes->most_splats * WORKING_BYTES + budget / 8 +
           max_u64(scenes->transport, budget / 8);
}

bool scene_memory_crowds_frames(const struct scene_memory *scenes, uint64_t budget)
{
    bool others_are_slight = scenes->total - scenes->largest <= budget / 32;
    return !others_are_slight && scenes->total + room_for_frames(scenes, budget) > budget;
}

struct retry {
    struct memory_ledger *ledger;
    const struct pacing *pacing;
    struct job_outline job;
    bool had_rivals; /* in the last try */
};

static bool is_slight(const struct retry *retry, uint64_t size)
{
    return size <= retry->job.memory / SLIGHT_DIVISOR;
}

static bool try_once(struct retry *retry, double *unpaced_ms, memory_attempt *attempt,
                     void *context, struct error *err)
{
    struct memory_ledger *ledger = retry->ledger;
    if (!pacing_enter(retry->pacing, retry->job, err))
        return false;
    pthread_mutex_lock(&ledger->lock);
    ledger->held += retry->job.memory;
    uint64_t released_before = ledger->released;
    pthread_mutex_unlock(&ledger->lock);

    bool succeeded = attempt(context, err);

    pthread_mutex_lock(&ledger->lock);
    ledger->held -= retry->job.memory;
    retry->had_rivals = !is_slight(retry, ledger->held + ledger->released - released_before);
    ledger->released += retry->job.memory;
    pthread_cond_broadcast(&ledger->changed);
    pthread_mutex_unlock(&ledger->lock);
    pacing_leave(retry->pacing, *unpaced_ms);
    *unpaced_ms = 0;
    return succeeded;
}

/* Jobs try again one at a time: two that each got half of their memory would both fail. */
static bool await_memory(const struct retry *retry, double deadline, struct error *err)
{
    struct memory_ledger *ledger = retry->ledger;
    double next_try = clock_ms() + RETRY_MS;
    bool may_go_on = true;
    pthread_mutex_lock(&ledger->lock);
    while (may_go_on && (ledger->has_retrying_job ||
                         (!is_slight(retry, ledger->held) && clock_ms() < next_try))) {
        clock_wait(&ledger->changed, &ledger->lock, HANG_UP_CHECK_MS);
        may_go_on =
            pacing_is_wanted(retry->pacing, err) &&
            (clock_ms() < deadline ||
             error_set(err, ERROR_BUSY,
                       "the server is busy: other frames hold the GPU memory that this one needs"));
    }
    ledger->has_retrying_job |= may_go_on;
    pthread_mutex_unlock(&ledger->lock);
    return may_go_on;
}

bool memory_run_job(struct memory_ledger *ledger, const struct pacing *pacing,
                    struct job_outline job, double *unpaced_ms, memory_attempt *attempt,
                    void *context, struct error *err)
{
    struct retry retry = {.ledger = ledger, .pacing = pacing, .job = job};
    if (try_once(&retry, unpaced_ms, attempt, context, err))
        return true;
    /* With nobody to be fair to, as on the command line, it waits for as long as it takes. */
    double deadline = pacing ? clock_ms() + PATIENCE_MS : INFINITY;
    /* Even with no rival, it may have been in its own way, with buffers kept from earlier frames.
     */
    retry.had_rivals = true;
    bool succeeded = false;
    while (!succeeded && err->kind == ERROR_MEMORY && retry.had_rivals && clock_ms() < deadline &&
           await_memory(&retry, deadline, err)) {
        succeeded = try_once(&retry, unpaced_ms, attempt, context, err);
        pthread_mutex_lock(&ledger->lock);
        ledger->has_retrying_job = false;
        pthread_cond_broadcast(&ledger->changed);
        pthread_mutex_unlock(&ledger->lock);
    }
    return succeeded;
}
