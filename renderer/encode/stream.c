#include "renderer/encode/stream.h"

#include "renderer/base/numbers.h"

uint64_t stream_take_words(uint64_t *address, uint64_t words)
{
    uint64_t taken = *address;
    *address += round_up(words * sizeof(uint32_t), CACHE_LINE);
    return taken;
}

struct bit_stream stream_lay_out(uint32_t span_count, uint32_t slot_words, uint64_t *address)
{
    struct bit_stream stream = {.span_count = span_count,
                                .section_count = divide_up(span_count, SECTION_SPANS)};
    uint64_t spans = (uint64_t)stream.section_count * SECTION_SPANS;
    stream.section_bits = stream_take_words(address, stream.section_count);
    stream.extents = stream_take_words(address, spans);
    stream.plans = stream_take_words(address, spans * 4);
    stream.slots = stream_take_words(address, spans * slot_words);
    return stream;
}

struct section_work {
    const struct gpu_pass *pass;
    struct bit_stream *args;
};

static void record_sections(void *context, struct gpu_commands *commands, uint32_t first,
                            uint32_t count)
{
    const struct section_work *work = context;
    work->args->first_section = first;
    gpu_dispatch(commands, work->pass, work->args, count, 1);
}

bool stream_run_pass(struct gpu_job *job, const struct gpu_pass *pass, struct bit_stream *args,
                     double span_cost, struct error *err)
{
    struct gpu_work work = {.count = args->section_count,
                            .cost = span_cost * SECTION_SPANS,
                            .record = record_sections,
                            .context = &(struct section_work){pass, args}};
    return job_record(job, &work, err);
}
