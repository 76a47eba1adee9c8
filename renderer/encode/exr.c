#include "renderer/encode/exr.h"

#include "renderer/encode/plain.h"
#include "renderer/encode/words.h"
#include "shaders/layout/exr.h"
#include "shaders/layout/words.h"

extern const struct spirv spirv_exr_rows;

static const struct gpu_pass rows_pass = {
    .name = "encode.rows", .spirv = &spirv_exr_rows, .args_size = sizeof(struct words_args)};

static uint32_t word_count(const struct image *image)
{
    return image->height * (EXR_ROW_PREFIX_WORDS + image->width * image->channels);
}

static struct encoder_sizes sizes(const struct image *image)
{
    return words_sizes(WORD * image_sample_count(image), word_count(image));
}

static bool record(struct gpu_job *job, const struct encoding *encoding, struct error *err)
{
    return words_record(job, &rows_pass, encoding, word_count(&encoding->image), err);
}

const struct encoder exr_encoder = {
    .pixel_kind = IMAGE_FLOAT, .sizes = sizes, .record = record, .collect = plain_collect};
