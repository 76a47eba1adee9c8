#include "renderer/gpu/job.h"

#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"

/* Long enough that a submission's own cost, 0.04 ms on a card, does not count. */
#define GPU_SLICE_MS 3.0
#define CPU_SLICE_MS 100.0
/* Multiply-adds a millisecond: a quarter of a large card's peak, and what lavapipe gets of a core.
 */
#define GPU_SPEED 8e9
#define CORE_SPEED 2.5e6
/* Items that were quick say little about those to come, so slices grow by steps, and not far. */
#define GROWTH_STEP 2.0
#define GROWTH_LIMIT 4.0

static const char *const phase_names[PHASE_COUNT] = {"prepare", "splat", "shade", "encode"};

bool pacing_enter(const struct pacing *pacing, struct job_outline job, struct error *err)
{
    return !pacing || pacing->enter(pacing->context, job, err);
}

void pacing_leave(const struct pacing *pacing, double gpu_ms)
{
    if (pacing)
        pacing->leave(pacing->context, gpu_ms);
}

bool pacing_is_wanted(const struct pacing *pacing, struct error *err)
{
    return !pacing || !pacing->is_abandoned(pacing->context) ||
           error_set(err, ERROR_CANCELLED, "the work is no longer wanted");
}

/* The time that a slice aims at. */
static double job_slice_ms(const struct gpu_job *job)
{
    return gpu_info(job->gpu)->is_cpu ? CPU_SLICE_MS : GPU_SLICE_MS;
}

double job_slice_cost(const struct gpu_job *job)
{
    if (gpu_info(job->gpu)->is_cpu)
        return CPU_SLICE_MS * CORE_SPEED * parallel_worker_count();
    return GPU_SLICE_MS * GPU_SPEED;
}

void job_begin(struct gpu_job *job)
{
    job->recorded_cost = 0;
    gpu_commands_begin(job->commands, job->time_passes);
}

void job_set_phase(struct gpu_job *job, enum phase phase)
{
    if (phase != job->phase && !gpu_commands_are_empty(job->commands))
        gpu_mark(job->commands, phase_names[job->phase]);
    job->phase = phase;
}

static void book_pass(struct job_timing *timing, const struct gpu_timing *mark)
{
    size_t i = 0;
    while (i < timing->pass_count && strcmp(timing->passes[i].name, mark->name) != 0)
        i++;
    if (i < timing->pass_count)
        timing->passes[i].ms += mark->ms;
    else if (i < TIMED_PASS_LIMIT)
        timing->passes[timing->pass_count++] = *mark;
}

/* A phase's mark comes after those of its passes. */
static void book_time(struct gpu_job *job)
{
    const struct gpu_timing *marks;
    size_t count = gpu_commands_timings(job->commands, &marks);
    double unbooked = 0;
    for (size_t i = 0; i < count; i++) {
        job->last_ms += marks[i].ms;
        unbooked += marks[i].ms;
        int phase = 0;
        while (phase < PHASE_COUNT && marks[i].name != phase_names[phase])
            phase++;
        if (phase == PHASE_COUNT) {
            book_pass(job->timing, &marks[i]);
        } else {
            job->timing->phases[phase] += unbooked;
            unbooked = 0;
        }
    }
    job->unpaced_ms += job->last_ms;
}

bool job_finish(struct gpu_job *job, struct error *err)
{
    job->last_ms = 0;
    if (!gpu_commands_are_empty(job->commands)) {
        gpu_mark(job->commands, phase_names[job->phase]);
        if (!gpu_commands_run(job->commands, err))
            return false;
        book_time(job);
    }
    return !job->after_submission || job->after_submission(job->context, err);
}

static bool let_others_pass(struct gpu_job *job, struct error *err)
{
    double ms = job->unpaced_ms;
    if (!job->pacing || ms < job_slice_ms(job) / 3)
        return true;
    job->unpaced_ms = 0;
    return job->pacing->yield(job->pacing->context, ms, err) && pacing_is_wanted(job->pacing, err);
}

bool job_submit(struct gpu_job *job, struct error *err)
{
    if (!job_finish(job, err) || !pacing_is_wanted(job->pacing, err) || !let_others_pass(job, err))
        return false;
    job_begin(job);
    return true;
}

bool job_make_room(struct gpu_job *job, double cost, struct error *err)
{
    if (job->recorded_cost > 0 && job->recorded_cost + cost > job_slice_cost(job) &&
        !job_submit(job, err))
        return false;
    job->recorded_cost += cost;
    return true;
}

static void record_items(struct gpu_job *job, const struct gpu_work *work, uint32_t first,
                         uint32_t end)
{
    for (uint32_t count; first < end; first += count) {
        count = work->most ? min_u64(work->most, end - first) : end - first;
        work->record(work->context, job->commands, first, count);
    }
}

bool job_record(struct gpu_job *job, const struct gpu_work *work, struct error *err)
{
    double estimate = fmax(job_slice_cost(job) / work->cost, 1), size = estimate;
    if (!job_make_room(job, fmin(work->count, size) * work->cost, err))
        return false;
    uint32_t first = 0;
    while (work->count - first > size) {
        record_items(job, work, first, first + (uint32_t)size);
        first += (uint32_t)size;
        if (!job_submit(job, err))
            return false;
        size *= fmin(job_slice_ms(job) / job->last_ms, GROWTH_STEP);
        size = fmax(fmin(size, GROWTH_LIMIT * estimate), 1);
    }
    record_items(job, work, first, work->count);
    if (first > 0)
        job->recorded_cost = job_slice_cost(job) * (work->count - first) / size;
    return true;
}
