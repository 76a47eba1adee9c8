#include "renderer/encode/exr.h"

#include "renderer/base/numbers.h"
#include "renderer/encode/plain.h"
#include "shaders/layout/exr.h"

extern const struct spirv spirv_exr_rows;

static const struct gpu_pass rows_pass = {
    .name = "encode.rows", .spirv = &spirv_exr_rows, .args_size = sizeof(struct exr_args)};

#define WORD_COST 700.0 /* of writing one over the bus, from timings */

static uint32_t word_count(const struct image *image)
{
    return image->height * (EXR_ROW_PREFIX_WORDS + image->width * image->channels);
}

static struct encoder_sizes sizes(const struct image *image)
{
    return (struct encoder_sizes){.pixels = (uint64_t)WORD * image->channels * image->width *
                                            image->height,
                                  .readback = FLOAT_HEADROOM + (uint64_t)WORD * word_count(image),
                                  .headroom = FLOAT_HEADROOM};
}

static void record_words(void *context, struct gpu_commands *commands, uint32_t first,
                         uint32_t count)
{
    struct exr_args *args = context;
    args->first_word = first * EXR_GROUP_WORDS;
    gpu_dispatch(commands, &rows_pass, args, count, 1);
}

static bool record(struct gpu_job *job, const struct encoding *encoding, struct error *err)
{
    const struct image *image = &encoding->image;
    struct exr_args args = {.pixels = encoding->pixels->address,
                            .output_words = encoding->readback->address + FLOAT_HEADROOM,
                            .width = image->width,
                            .channels = image->channels,
                            .word_count = word_count(image)};
    struct gpu_work work = {.count = divide_up(args.word_count, EXR_GROUP_WORDS),
                            .cost = WORD_COST * EXR_GROUP_WORDS,
                            .most = GPU_GROUP_LIMIT,
                            .record = record_words,
                            .context = &args};
    return job_record(job, &work, err);
}

const struct encoder exr_encoder = {
    .pixel_kind = IMAGE_FLOAT, .sizes = sizes, .record = record, .collect = plain_collect};
