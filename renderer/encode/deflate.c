#include "renderer/encode/deflate.h"

#include <pthread.h>

#include "renderer/base/numbers.h"
#include "renderer/encode/stream.h"
#include "renderer/image/png_chunks.h"
#include "shaders/layout/crc.h"
#include "shaders/layout/deflate.h"

extern const struct spirv spirv_deflate_filter, spirv_deflate_table, spirv_deflate_pack,
    spirv_deflate_gather;

#define PASS_WITH(size, step, bits)                                                                \
    {                                                                                              \
        .name = "encode." #step, .spirv = &spirv_deflate_##step, .args_size = (size),              \
        .variant = (bits)                                                                          \
    }
#define PASS(step, bits) PASS_WITH(offsetof(struct deflate_args, crc_steps), step, bits)
#define GATHER(bits) PASS_WITH(sizeof(struct deflate_args), gather, bits)

/* Indexed by variant. */
static const struct gpu_pass filter_passes[] = {PASS(filter, 0), PASS(filter, 1), PASS(filter, 2),
                                                PASS(filter, 3), PASS(filter, 4), PASS(filter, 5),
                                                PASS(filter, 6), PASS(filter, 7)};
static const struct gpu_pass table_pass = PASS(table, 0);
static const struct gpu_pass pack_passes[] = {PASS(pack, 0), PASS(pack, 1)};
static const struct gpu_pass gather_passes[] = {GATHER(0), GATHER(1)};

enum {
    OUTPUT_OFFSET = STREAM_OFFSET - DEFLATE_OUTPUT_HEADER * WORD,
};
_Static_assert(OUTPUT_OFFSET % CACHE_LINE == 0, "the GPU writes whole lines");

#define SPAN_COST (80.0 * DEFLATE_SPAN_PIXELS) /* in each pass, from timings */

static struct deflate_crc_steps crc_steps;

/* Returns the step of the next place. */
static uint32_t fill_place(uint32_t *digits, unsigned count, uint32_t step)
{
    uint32_t power = CRC_ONE;
    for (unsigned digit = 0; digit < count; digit++) {
        digits[digit] = power;
        power = crc_multiply(power, step);
    }
    return power;
}

static void fill_crc_steps(void)
{
    uint32_t step = fill_place(crc_steps.low, DEFLATE_LOW_DIGITS, CRC_GENERATOR);
    for (int place = 0; place < DEFLATE_HIGH_PLACES; place++)
        step = fill_place(crc_steps.high[place], DEFLATE_HIGH_DIGITS, step);
}

/* As the shaders count pixels. */
static uint32_t width_of(const struct image *image)
{
    return image->kind == IMAGE_DEFLATED16 ? 2 * image->width : image->width;
}

static uint32_t filtered_size(const struct image *image)
{
    return image->height * (1 + width_of(image) * image->channels);
}

static uint32_t row_spans(const struct image *image)
{
    return divide_up(width_of(image), DEFLATE_SPAN_PIXELS);
}

static uint32_t section_count(const struct image *image)
{
    return divide_up((uint64_t)row_spans(image) * image->height, SECTION_SPANS);
}

/* Lays the arrays out from `*address`, the counts first, and leaves it at their end. */
static struct deflate_args lay_out(const struct image *image, uint64_t *address)
{
    struct deflate_args args = {.width = width_of(image),
                                .row_spans = row_spans(image),
                                .filtered_size = filtered_size(image)};
    args.counts = stream_take_words(address, DEFLATE_COUNTS);
    args.codes = stream_take_words(address, DEFLATE_CODES);
    args.header = stream_take_words(address, DEFLATE_HEADER_WORDS);
    args.stream = stream_lay_out(args.row_spans * image->height,
                                 image->channels * DEFLATE_SLOT_WORDS_PER_CHANNEL, address);
    return args;
}

/* The code is optimal, so it does no worse than one with 9 bits for every symbol. */
static uint64_t most_body_bits(const struct image *image)
{
    return 9 * ((uint64_t)filtered_size(image) + 1);
}

static uint64_t body_end(uint64_t bits)
{
    return OUTPUT_OFFSET + (DEFLATE_OUTPUT_BODY + divide_up(bits, 32)) * WORD;
}

static uint64_t section_crcs_offset(const struct image *image)
{
    return body_end(most_body_bits(image)) + STREAM_TRAILER_SIZE;
}

static struct encoder_sizes sizes(const struct image *image)
{
    struct encoder_sizes sizes = {.pixels = (uint64_t)WORD * width_of(image) * image->height,
                                  .tail = (uint64_t)section_count(image) * WORD};
    sizes.readback = section_crcs_offset(image) + sizes.tail;
    lay_out(image, &sizes.scratch);
    return sizes;
}

static bool record(struct gpu_job *job, const struct encoding *encoding, struct error *err)
{
    const struct image *image = &encoding->image;
    uint64_t address = encoding->scratch->address;
    struct deflate_args args = lay_out(image, &address);
    args.pixels = encoding->pixels->address;
    args.output_words = encoding->readback->address + OUTPUT_OFFSET;
    args.section_crcs = encoding->readback->address + section_crcs_offset(image);
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_crc_steps);
    args.crc_steps = crc_steps;
    uint32_t alpha = image->channels == 4 ? DEFLATE_WITH_ALPHA : 0;
    uint32_t wide = image->kind == IMAGE_DEFLATED16 ? DEFLATE_16_BITS : 0;
    uint32_t aligned = args.width % 4 == 0 ? DEFLATE_ROWS_ALIGNED : 0;

    gpu_fill(job->commands, encoding->scratch, 0, DEFLATE_COUNTS * WORD, 0);
    if (!stream_run_pass(job, &filter_passes[alpha | aligned | wide], &args.stream, SPAN_COST, err))
        return false;
    gpu_dispatch(job->commands, &table_pass, &args, 1, 1);
    return stream_run_pass(job, &pack_passes[alpha], &args.stream, SPAN_COST, err) &&
           stream_run_pass(job, &gather_passes[alpha], &args.stream, SPAN_COST, err);
}

static uint64_t filled(const void *start)
{
    return body_end(((const uint32_t *)start)[OUTPUT_OFFSET / WORD + DEFLATE_OUTPUT_BITS]);
}

static bool collect(const struct encoding *encoding, struct bytes *data, struct error *err)
{
    const struct image *image = &encoding->image;
    uint8_t *memory = encoding->readback->mapped;
    const uint32_t *words = (const uint32_t *)(memory + OUTPUT_OFFSET);
    uint32_t body_bits = words[DEFLATE_OUTPUT_BITS];
    if (body_bits > most_body_bits(image))
        return error_set(err, ERROR_DEVICE, "the device returned a damaged PNG stream");
    struct png_stream stream = {
        .size = DEFLATE_HEADER_WORDS * WORD + divide_up(body_bits, 8),
        .adler = words[DEFLATE_OUTPUT_ADLER],
        .crc_covers = (size_t)(DEFLATE_HEADER_WORDS + body_bits / 32) * WORD,
        .crc = UINT32_MAX, /* a CRC is its register inverted */
    };
    const uint32_t *shares = (const uint32_t *)(memory + section_crcs_offset(image));
    for (uint32_t section = section_count(image); section > 0; section--)
        stream.crc ^= shares[section - 1];
    *data = png_close_stream(memory, stream);
    return true;
}

const struct encoder deflate_encoder = {.pixel_kind = IMAGE_RGBA8,
                                        .sizes = sizes,
                                        .record = record,
                                        .filled = filled,
                                        .collect = collect};
const struct encoder deflate16_encoder = {.pixel_kind = IMAGE_RGBA16,
                                          .sizes = sizes,
                                          .record = record,
                                          .filled = filled,
                                          .collect = collect};
