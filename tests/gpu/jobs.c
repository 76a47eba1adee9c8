/* Recordings of any length, and work that is cut into slices. */
#include <criterion/criterion.h>

#include "renderer/gpu/job.h"
#include "shaders/layout/deflate.h"
#include "tests/support/fixture.h"
#include "tests/support/pacing.h"

extern const struct spirv spirv_deflate_table;

static struct gpu_job job;
static struct job_timing timing;
static struct gpu_buffer *buffer;
static struct error err;

static void open_job(void)
{
    struct gpu *gpu = fixture_gpu(0);
    job = (struct gpu_job){
        .gpu = gpu, .commands = gpu_commands_create(gpu, 0, &err), .timing = &timing};
    buffer = gpu_buffer_create(gpu, GPU_MEMORY_HOST, 1 << 16, &err);
    cr_assert(job.commands && buffer, "%s", err.message);
}

static void close_job(void)
{
    gpu_buffer_destroy(buffer);
    gpu_commands_destroy(job.commands);
    gpu_destroy(job.gpu);
}

TestSuite(jobs, .init = open_job, .fini = close_job, .timeout = 60);

Test(jobs, a_recording_holds_any_number_of_dispatches_and_marks)
{
    enum { DISPATCHES = 1000 };
    static const struct gpu_pass pass = {
        .name = "table", .spirv = &spirv_deflate_table, .args_size = sizeof(struct deflate_args)};
    gpu_commands_begin(job.commands, true);
    for (int i = 0; i < DISPATCHES; i++)
        gpu_dispatch(job.commands, &pass, &(struct deflate_args){0}, 0, 1);
    cr_assert(gpu_commands_run(job.commands, &err), "%s", err.message);
    const struct gpu_timing *marks;
    cr_expect_eq(gpu_commands_timings(job.commands, &marks), DISPATCHES);
}

static bool count_slice(void *slices)
{
    ++*(unsigned *)slices;
    return false;
}

static void fill_words(void *next, struct gpu_commands *commands, uint32_t first, uint32_t count)
{
    cr_expect_eq(first, *(uint32_t *)next);
    cr_expect_leq(count, 300);
    *(uint32_t *)next += count;
    gpu_fill(commands, buffer, first * sizeof(uint32_t), count * sizeof(uint32_t), 1);
}

static unsigned slices_for(double slices_of_cost)
{
    enum { WORDS = 10000 };
    unsigned slices = 1;
    uint32_t next = 0;
    struct pacing pacing = pacing_alone(count_slice, &slices);
    job.pacing = &pacing;
    job_begin(&job);
    gpu_fill(job.commands, buffer, 0, buffer->size, 0);
    struct gpu_work work = {WORDS, slices_of_cost * job_slice_cost(&job) / WORDS, 300, fill_words,
                            &next};
    cr_assert(job_record(&job, &work, &err) && job_finish(&job, &err), "%s", err.message);
    job.pacing = NULL;
    for (uint32_t i = 0; i <= WORDS; i++)
        cr_assert_eq(((uint32_t *)buffer->mapped)[i], i < WORDS, "word %u", i);
    return slices;
}

Test(jobs, work_is_one_submission_if_it_fits_and_else_sliced_with_every_item_done_once)
{
    cr_expect_eq(slices_for(0.9), 1);
    cr_expect_geq(slices_for(40), 10);
}
