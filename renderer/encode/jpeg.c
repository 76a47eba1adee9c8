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
                                                   TRANSFORM(3), TRANSFORM(4), TRANSFORM(5),
                                                   TRANSFORM(6), TRANSFORM(7)};
static const struct gpu_pass pack_passes[] = {PACK(0), PACK(1)};
static const struct gpu_pass gather_pass = PASS(gather, offsetof(struct jpeg_args, codes), 0);

/* The transform keeps a block's energy, so its coefficients' mean square is at most 128^2. The
 * standard codes spend most on that if all are of that size: 18 bits each, and 22 on the DC. */
enum { MOST_BLOCK_BITS = 1216 };

#define BLOCK_COST 4000.0 /* in each pass, from timings */

struct geometry {
    uint32_t variant, luma_blocks;
    uint32_t row_units, units, blocks;
};

static struct geometry geometry_of(const struct image *image)
{
    bool is_subsampled = jpeg_is_subsampled(image->quality);
    uint32_t side = is_subsampled ? 16 : 8;
    struct geometry geometry = {.variant = is_subsampled ? JPEG_SUBSAMPLED : 0,
                                .luma_blocks = is_subsampled ? 4 : 1,
                                .row_units = divide_up(image->width, side)};
    geometry.units = geometry.row_units * divide_up(image->height, side);
    geometry.blocks = geometry.units * (geometry.luma_blocks + 2);
    return geometry;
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
    struct geometry geometry;
    struct jpeg_transform_args args[JPEG_TABLE_COUNT];
};

/* An item is JPEG_GROUP_SIZE units. */
static void record_transform(void *context, struct gpu_commands *commands, uint32_t first,
                             uint32_t count)
{
    struct transform_work *work = context;
    uint32_t variant =
        work->geometry.variant | (work->args[0].width % 4 == 0 ? JPEG_ROWS_ALIGNED : 0);
    const struct gpu_pass *luma = &transform_passes[variant];
    const struct gpu_pass *chroma = &transform_passes[variant | JPEG_CHROMA];
    work->args[0].first_unit = work->args[1].first_unit = first * JPEG_GROUP_SIZE;
    gpu_dispatch(commands, chroma, &work->args[1], 2 * count, 1);
    gpu_overlap_next(commands);
    gpu_dispatch(commands, luma, &work->args[0], work->geometry.luma_blocks * count, 1);
}

static bool transform(struct gpu_job *job, const struct encoding *encoding,
                      const struct jpeg_header *header, struct bit_stream stream, struct error *err)
{
    struct transform_work own = {.geometry = geometry_of(&encoding->image)};
    for (int table = 0; table < JPEG_TABLE_COUNT; table++) {
        own.args[table] = (struct jpeg_transform_args){.stream = stream,
                                                       .pixels = encoding->pixels->address,
                                                       .width = encoding->image.width,
                                                       .height = encoding->image.height,
                                                       .row_units = own.geometry.row_units};
        for (size_t i = 0; i < COUNT_OF(own.args[table].factors); i++)
            own.args[table].factors[i] = 1.0F / (float)header->steps[table][i];
    }
    struct gpu_work work = {.count = divide_up(own.geometry.units, JPEG_GROUP_SIZE),
                            .cost = BLOCK_COST * (own.geometry.luma_blocks + 2) * JPEG_GROUP_SIZE,
                            .record = record_transform,
                            .context = &own};
    return job_record(job, &work, err);
}

/* Codes count up, and double with each further bit (T.81, annex C). They are sent highest bit
 * first. */
static void fill_codes(const uint8_t *huffman, uint32_t *codes)
{
    const uint8_t *symbol = huffman + JPEG_LONGEST_CODE;
    for (uint32_t size = 1, code = 0; size <= JPEG_LONGEST_CODE; size++, code *= 2)
        for (unsigned i = 0; i < huffman[size - 1]; i++, code++) {
            uint32_t reversed = 0;
            for (uint32_t bit = 0; bit < size; bit++)
                reversed = reversed << 1 | (code >> bit & 1);
            codes[*symbol++] = reversed | size << CODE_SIZE_SHIFT;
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
