/* A job is straight-line GPU work of any length: a frame, or the building of derived data. It
 * reaches the device in slices of bounded time, between which others pass and it can be cancelled.
 * A job that fits one slice is one submission. */
#pragma once

#include "renderer/gpu/gpu.h"

/* What is known of a job before it begins. Its time is not: that is charged as it goes. */
struct job_outline {
    uint64_t memory; /* bytes on the device, roughly */
    bool ends_frame; /* its images are encoded next */
};

/* How a job shares the device. The daemon's queue is behind these. */
struct pacing {
    /* Waits until the job may begin. */
    bool (*enter)(void *context, struct job_outline job, struct error *err);
    /* These two are given the GPU time since the last call. The first waits while others pass. */
    bool (*yield)(void *context, double gpu_ms, struct error *err);
    void (*leave)(void *context, double gpu_ms);
    bool (*is_abandoned)(void *context);
    void *context;
};

enum phase { PHASE_PREPARE, PHASE_SPLAT, PHASE_SHADE, PHASE_ENCODE, PHASE_COUNT };
enum { TIMED_PASS_LIMIT = 64 };

/* GPU milliseconds. */
struct job_timing {
    double phases[PHASE_COUNT];
    size_t pass_count; /* with `time_passes` */
    struct gpu_timing passes[TIMED_PASS_LIMIT];
};

struct gpu_job {
    struct gpu *gpu;
    struct gpu_commands *commands;
    const struct pacing *pacing; /* NULL waits for nobody */
    bool time_passes;
    struct job_timing *timing; /* is added to */
    /* Unless NULL, called after each submission. Returning false fails the job. */
    bool (*after_submission)(void *context, struct error *err);
    void *context;

    /* The rest start as zeros. */
    enum phase phase;
    double recorded_cost;
    double last_ms;    /* of the last submission */
    double unpaced_ms; /* since others last passed */
};

typedef void gpu_item_recorder(void *context, struct gpu_commands *commands, uint32_t first,
                               uint32_t count);

/* Work on many like items, which may be cut anywhere. */
struct gpu_work {
    uint32_t count;
    /* Of one item, in multiply-adds, with a scattered load as 20. Within a few times is enough: it
     * sizes the first slice, and measured time sizes the rest. */
    double cost;
    uint32_t most; /* items that one call of `record` can take; 0 is any number */
    gpu_item_recorder *record;
    void *context;
};

/* These take NULL, and then do nothing. The last fails with ERROR_CANCELLED once abandoned. */
bool pacing_enter(const struct pacing *pacing, struct job_outline job, struct error *err);
void pacing_leave(const struct pacing *pacing, double gpu_ms);
bool pacing_is_wanted(const struct pacing *pacing, struct error *err);

/* Starts a recording, and drops any that was not submitted. */
void job_begin(struct gpu_job *job);
/* What is recorded from now on is booked to this phase. */
void job_set_phase(struct gpu_job *job, enum phase phase);

/* Runs what is recorded, so that the host can read the results, lets others pass if it is time to,
 * and starts the next recording. Fails with ERROR_CANCELLED if the job is no longer wanted. */
bool job_submit(struct gpu_job *job, struct error *err);
/* Runs the last of the job. */
bool job_finish(struct gpu_job *job, struct error *err);

/* Call it before recording something that costs so much. Submits if the slice has no room for it.
 */
bool job_make_room(struct gpu_job *job, double cost, struct error *err);
/* Records all the work, and submits as often as that takes. Its end may be left unsubmitted. */
bool job_record(struct gpu_job *job, const struct gpu_work *work, struct error *err);

/* The cost that is taken to fill a slice. */
double job_slice_cost(const struct gpu_job *job);
