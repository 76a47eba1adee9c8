#include "renderer/encode/array.h"

#include "renderer/base/numbers.h"
#include "renderer/encode/plain.h"
#include "renderer/encode/words.h"
#include "shaders/layout/words.h"

extern const struct spirv spirv_array_pack;

#define PASS(bits)                                                                                 \
    [bits] = {.name = "encode.array",                                                              \
              .spirv = &spirv_array_pack,                                                          \
              .args_size = sizeof(struct words_args),                                              \
              .variant = (bits)}

static const struct gpu_pass passes[] = {PASS(ARRAY_OF_HALVES), PASS(1), PASS(3), PASS(4)};

static uint64_t data_size(const struct image *image)
{
    return image_sample_count(image) * (image->kind == IMAGE_HALVES ? sizeof(uint16_t) : 1);
}

static struct encoder_sizes sizes(const struct image *image)
{
    uint64_t pixel_size = image->kind == IMAGE_HALVES ? WORD * image->channels : WORD;
    return words_sizes(pixel_size * image->width * image->height,
                       divide_up(data_size(image), WORD));
}

static bool record(struct gpu_job *job, const struct encoding *encoding, struct error *err)
{
    const struct image *image = &encoding->image;
    unsigned variant = image->kind == IMAGE_HALVES ? ARRAY_OF_HALVES : image->channels;
    return words_record(job, &passes[variant], encoding, divide_up(data_size(image), WORD), err);
}

/* The last word may be part full. */
static bool collect(const struct encoding *encoding, struct bytes *data, struct error *err)
{
    bool collected = plain_collect(encoding, data, err);
    data->size = data_size(&encoding->image);
    return collected;
}

const struct encoder halves_encoder = {
    .pixel_kind = IMAGE_FLOAT, .sizes = sizes, .record = record, .collect = collect};
const struct encoder bytes_encoder = {
    .pixel_kind = IMAGE_RGBA8, .sizes = sizes, .record = record, .collect = collect};
