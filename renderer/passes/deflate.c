#include "renderer/passes/deflate.h"

#include "renderer/base/numbers.h"
#include "renderer/image/png_chunks.h"
#include "shaders/layout/deflate.h"

extern const struct spirv spirv_deflate_filter, spirv_deflate_table, spirv_deflate_pack,
    spirv_deflate_gather;

#define PASS(step, bits)                                                                           \
    {                                                                                              \
        .name = "encode." #step, .spirv = &spirv_deflate_##step,                                   \
        .args_size = sizeof(struct deflate_args), .variant = (bits)                                \
    }

/* Indexed by variant. */
static const struct gpu_pass filter_passes[] = {PASS(filter, 0), PASS(filter, 1), PASS(filter, 2),
                                                PASS(filter, 3)};
static const struct gpu_pass table_pass = PASS(table, 0);
static const struct gpu_pass pack_passes[] = {PASS(pack, 0), PASS(pack, 1)};
static const struct gpu_pass gather_passes[] = {PASS(gather, 0), PASS(gather, 1)};

enum { WORD = sizeof(uint32_t), CACHE_LINE = 128 };

static uint32_t section_count(const struct deflate_args *args)
{
    return (uint32_t)divide_up(args->span_count, DEFLATE_SECTION_SPANS);
}

static uint64_t take_words(uint64_t *address, uint64_t words)
{
    uint64_t taken = *address;
    *address += round_up(words * WORD, CACHE_LINE);
    return taken;
}

/* Lays the arrays out from `*address`, the counts first, and leaves it at their end. */
static struct deflate_args lay_out(const struct deflate_job *job, uint64_t *address)
{
    struct deflate_args args = {
        .width = job->width,
        .row_spans = (uint32_t)divide_up(job->width, DEFLATE_SPAN_PIXELS),
        .filtered_size = job->height * (1 + job->width * job->channels),
    };
    args.span_count = args.row_spans * job->height;
    uint64_t spans = round_up(args.span_count, DEFLATE_SECTION_SPANS);
    args.counts = take_words(address, DEFLATE_COUNTS);
    args.codes = take_words(address, DEFLATE_CODES);
    args.header = take_words(address, DEFLATE_HEADER_WORDS);
    args.section_bits = take_words(address, section_count(&args));
    args.extents = take_words(address, spans);
    args.plans = take_words(address, spans * 4);
    args.slots = take_words(address, spans * job->channels * DEFLATE_SLOT_WORDS_PER_CHANNEL);
    return args;
}

uint64_t deflate_scratch_size(const struct deflate_job *job)
{
    uint64_t size = 0;
    lay_out(job, &size);
    return size;
}

/* The code is optimal, so it does no worse than one with 9 bits for every symbol. */
static uint64_t most_body_bits(const struct deflate_job *job)
{
    uint64_t symbols = (uint64_t)job->height * (1 + job->width * job->channels) + 1;
    return 9 * symbols;
}

uint64_t deflate_output_size(const struct deflate_job *job)
{
    return (DEFLATE_OUTPUT_BODY + divide_up(most_body_bits(job), 32)) * WORD;
}

void deflate_record(struct gpu_commands *commands, const struct deflate_job *job)
{
    uint64_t address = job->scratch->address;
    struct deflate_args args = lay_out(job, &address);
    args.pixels = job->pixels->address;
    args.output_words = job->output->address;
    uint32_t alpha = job->channels == 4 ? DEFLATE_WITH_ALPHA : 0;
    uint32_t aligned = job->width % 4 == 0 ? DEFLATE_ROWS_ALIGNED : 0;
    uint32_t sections = section_count(&args);

    gpu_fill(commands, job->scratch, 0, DEFLATE_COUNTS * WORD, 0);
    gpu_dispatch(commands, &filter_passes[alpha | aligned], &args, sections, 1);
    gpu_dispatch(commands, &table_pass, &args, 1, 1);
    gpu_dispatch(commands, &pack_passes[alpha], &args, sections, 1);
    gpu_dispatch(commands, &gather_passes[alpha], &args, sections, 1);
}

bool deflate_collect(const struct deflate_job *job, struct image *image, struct error *err)
{
    const uint32_t *words = job->output->mapped;
    uint32_t body_bits = words[DEFLATE_OUTPUT_BITS];
    if (body_bits > most_body_bits(job))
        return error_set(err, ERROR_DEVICE, "the device returned a damaged PNG stream");
    *image = (struct image){.kind = IMAGE_DEFLATED,
                            .width = job->width,
                            .height = job->height,
                            .channels = job->channels};
    size_t size = DEFLATE_HEADER_WORDS * WORD + divide_up(body_bits, 8);
    return png_adopt_stream(&words[DEFLATE_OUTPUT_HEADER], size, words[DEFLATE_OUTPUT_ADLER],
                            &image->data, err);
}
