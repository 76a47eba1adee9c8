#include "renderer/passes/transport_work.h"

#include "renderer/base/numbers.h"
#include "renderer/passes/items.h"

enum { RESULT_BYTES = (COUNTERS + HEIGHT_BINS) * sizeof(uint32_t) };

bool transport_work_open(struct transport_work *work, struct error *err)
{
    struct build *build = work->build;
    work->result = build->layout;
    work->args.transport.has_owners = work->scene_count > 1;
    for (unsigned i = 0; i < work->scene_count; i++)
        work->args.has_a_capture |= !work->scenes[i].scene->info.header.has_materials;
    build->progress->total = 100;
    work->results = build_scratch(build, GPU_MEMORY_DEVICE, RESULT_BYTES, err);
    work->readback =
        work->results ? build_scratch(build, GPU_MEMORY_HOST, RESULT_BYTES, err) : NULL;
    if (!work->readback)
        return false;
    work->args.counters = work->results->address;
    work->args.results = work->results->address + COUNTERS * sizeof(uint32_t);
    return true;
}

bool transport_run(struct transport_work *work, const struct gpu_pass *pass, uint64_t count,
                   double cost, struct error *err)
{
    return items_record(&work->build->job, ITEMS(pass, &work->args), count, cost, err);
}

struct long_pass {
    struct transport_work *work;
    uint64_t count;
    uint64_t from, to; /* percent */
};

static bool report_progress(void *context, struct error *err)
{
    (void)err;
    const struct long_pass *pass = context;
    uint64_t done = pass->work->args.first + pass->work->args.count;
    pass->work->build->progress->done = pass->from + (pass->to - pass->from) * done / pass->count;
    return true;
}

bool transport_run_until(struct transport_work *work, const struct gpu_pass *pass, uint64_t count,
                         double cost, unsigned percent, struct error *err)
{
    struct build *build = work->build;
    struct long_pass long_pass = {work, max_u64(count, 1), build->progress->done, percent};
    work->args.first = work->args.count = 0;
    build->job.after_submission = report_progress;
    build->job.context = &long_pass;
    bool recorded = transport_run(work, pass, count, cost, err);
    build->job.after_submission = NULL;
    build->job.context = NULL;
    build->progress->done = percent;
    return recorded;
}

void transport_clear_results(struct transport_work *work)
{
    gpu_fill(work->build->job.commands, work->results, 0, RESULT_BYTES, 0);
}

const uint32_t *transport_read_results(struct transport_work *work, struct error *err)
{
    gpu_copy(work->build->job.commands, work->results, 0, work->readback, 0, RESULT_BYTES);
    return job_submit(&work->build->job, err) ? work->readback->mapped : NULL;
}

struct gpu_buffer *transport_zeros(struct transport_work *work, uint64_t size, struct error *err)
{
    struct gpu_buffer *buffer = build_scratch(work->build, GPU_MEMORY_DEVICE, size, err);
    if (buffer)
        gpu_fill(work->build->job.commands, buffer, 0, size, 0);
    return buffer;
}
