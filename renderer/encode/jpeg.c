#include "renderer/encode/jpeg.h"

#include <stddef.h>

#include "renderer/base/numbers.h"
#include "renderer/encode/stream.h"
#include "renderer/image/jpeg.h"
#include "shaders/layout/jpeg.h"

extern const struct spirv spirv_jpeg_transform, spirv_jpeg_pack, spirv_jpeg_gather;

#define PASS(step, size, bits)                                                                     \
    {                                                                                              \
        .name = "encode." #step, .spirv = &spirv_jpeg_##step, .args_size = (size),                 \
        .variant = (bits)                                                                          \
    }
#define TRANSFORM(bits) PASS(transform, sizeof(struct jpeg_transform_args), bits)
#define PACK(bits) PASS(pack, sizeof(struct jpeg_args), bits)

/* Indexed by variant. */
static const struct gpu_pass transform_passes[] = {TRANSFORM(0), TRANSFORM(1), TRANSFORM(2),
                                                   TRANSFORM(3)};
static const struct gpu_pass pack_passes[] = {PACK(0), PACK(1)};
static const struct gpu_pass gather_pass = PASS(gather, offsetof(struct jpeg_args, codes), 0);

/* The transform keeps a block's energy, so its coefficients' mean square is at most 128^2. The
 * standard codes spend most on that if all are of that size: 18 bits each, and 22 on the DC. */
enum { MOST_BLOCK_BITS = 1216 };

#define BLOCK_COST 4000.0 /* in each pass, from timings */

static const uint8_t zigzag[64] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
};

struct geometry {
    uint32_t variant, row_units, blocks;
};

static struct geometry geometry_of(const struct image *image)
{
    bool is_subsampled = jpeg_is_subsampled(image->quality);
    uint32_t side = is_subsampled ? 16 : 8, unit_blocks = is_subsampled ? 6 : 3;
    uint32_t row_units = divide_up(image->width, side);
    return (struct geometry){.variant = is_subsampled ? JPEG_SUBSAMPLED : 0,
                             .row_units = row_units,
                             .blocks = row_units * divide_up(image->height, side) * unit_blocks};
}

static uint64_t most_bits(const struct image *image)
{
    return (uint64_t)geometry_of(image).blocks * MOST_BLOCK_BITS;
}

static struct encoder_sizes sizes(const struct image *image)
{
    struct encoder_sizes sizes = {.pixels = sizeof(uint32_t) * image->width * image->height,
                                  .readback =
                                      sizeof(uint32_t) * JPEG_OUTPUT_BODY + most_bits(image) / 8};
    stream_lay_out(geometry_of(image).blocks, JPEG_SLOT_WORDS, &sizes.scratch);
    return sizes;
}

struct transform_work {
    const struct gpu_pass *pass;
    struct jpeg_transform_args args;
};

static void record_transform(void *context, struct gpu_commands *commands, uint32_t first,
                             uint32_t count)
{
    struct transform_work *work = context;
    work->args.first_block = first * JPEG_GROUP_BLOCKS;
    gpu_dispatch(commands, work->pass, &work->args, count, 1);
}

static bool transform(struct gpu_job *job, const struct encoding *encoding,
                      const struct jpeg_header *header, struct bit_stream stream, struct error *err)
{
    const struct image *image = &encoding->image;
    struct geometry geometry = geometry_of(image);
    uint32_t aligned = image->width % 4 == 0 ? JPEG_ROWS_ALIGNED : 0;
    struct transform_work own = {.pass = &transform_passes[geometry.variant | aligned],
                                 .args = {.stream = stream,
                                          .pixels = encoding->pixels->address,
                                          .width = image->width,
                                          .height = image->height,
                                          .row_units = geometry.row_units}};
    for (size_t i = 0; i < COUNT_OF(zigzag); i++) {
        own.args.zigzag[i] = zigzag[i];
        for (int table = 0; table < JPEG_TABLE_COUNT; table++)
            own.args.factors[table][i] = 1.0F / (float)header->steps[table][i];
    }
    struct gpu_work work = {.count = divide_up(geometry.blocks, JPEG_GROUP_BLOCKS),
                            .cost = BLOCK_COST * JPEG_GROUP_BLOCKS,
                            .most = GPU_GROUP_LIMIT,
                            .record = record_transform,
                            .context = &own};
    return job_record(job, &work, err);
}

/* Codes count up, and double with each further bit (T.81, annex C). They are sent highest bit
 * first, so they are kept reversed: doubling then changes nothing, and a carry runs downwards. */
static void fill_codes(const uint8_t *huffman, uint32_t *codes)
{
    const uint8_t *symbol = huffman + JPEG_LONGEST_CODE;
    for (uint32_t size = 1, reversed = 0; size <= JPEG_LONGEST_CODE; size++)
        for (unsigned i = 0; i < huffman[size - 1]; i++) {
            codes[*symbol++] = reversed | size << CODE_SIZE_SHIFT;
            uint32_t bit = 1U << (size - 1);
            for (; reversed & bit; bit >>= 1)
                reversed ^= bit;
            reversed |= bit;
        }
}

static bool record(struct gpu_job *job, const struct encoding *encoding, struct error *err)
{
    const struct jpeg_header *header = jpeg_header_of(encoding->image.quality, err);
    if (!header)
        return false;
    struct geometry geometry = geometry_of(&encoding->image);
    uint64_t address = encoding->scratch->address;
    struct jpeg_args args = {.stream = stream_lay_out(geometry.blocks, JPEG_SLOT_WORDS, &address),
                             .output_words = encoding->readback->address};
    for (size_t table = 0; table < JPEG_TABLE_COUNT; table++) {
        fill_codes(header->ac_huffman[table], args.codes + table * JPEG_CODES);
        fill_codes(header->dc_huffman[table], args.codes + table * JPEG_CODES + JPEG_DC_CODES);
    }
    return transform(job, encoding, header, args.stream, err) &&
           stream_run_pass(job, &pack_passes[geometry.variant], &args.stream, BLOCK_COST, err) &&
           stream_run_pass(job, &gather_pass, &args.stream, BLOCK_COST, err);
}

static uint64_t filled(const void *start)
{
    return (JPEG_OUTPUT_BODY + divide_up(*(const uint32_t *)start, 32)) * WORD;
}

static bool collect(const struct encoding *encoding, struct bytes *data, struct error *err)
{
    uint32_t *words = encoding->readback->mapped, bits = words[0];
    if (bits == 0 || bits > most_bits(&encoding->image))
        return error_set(err, ERROR_DEVICE, "the device returned a damaged JPEG scan");
    size_t size = divide_up(bits, 8);
    *data = (struct bytes){(uint8_t *)(words + JPEG_OUTPUT_BODY), size, size};
    data->data[size - 1] |= (1U << (8 * size - bits)) - 1; /* the last byte is filled with ones */
    return true;
}

const struct encoder jpeg_encoder = {.pixel_kind = IMAGE_RGBA8,
                                     .sizes = sizes,
                                     .record = record,
                                     .filled = filled,
                                     .collect = collect};
