#include "renderer/encode/words.h"

#include "renderer/base/numbers.h"
#include "renderer/encode/plain.h"
#include "shaders/layout/words.h"

#define WORD_COST 700.0 /* of writing one over the bus, from timings */

struct encoder_sizes words_sizes(uint64_t pixel_bytes, uint32_t word_count)
{
    return (struct encoder_sizes){.pixels = pixel_bytes,
                                  .readback = FLOAT_HEADROOM + (uint64_t)WORD * word_count,
                                  .headroom = FLOAT_HEADROOM};
}

struct words_work {
    const struct gpu_pass *pass;
    struct words_args args;
};

static void record_groups(void *context, struct gpu_commands *commands, uint32_t first,
                          uint32_t count)
{
    struct words_work *words = context;
    words->args.first_word = first * GROUP_WORDS;
    gpu_dispatch(commands, words->pass, &words->args, count, 1);
}

bool words_record(struct gpu_job *job, const struct gpu_pass *pass, const struct encoding *encoding,
                  uint32_t word_count, struct error *err)
{
    const struct image *image = &encoding->image;
    struct words_args args = {.pixels = encoding->pixels->address,
                              .output_words = encoding->readback->address + FLOAT_HEADROOM,
                              .width = image->width,
                              .channels = image->channels,
                              .sample_count = image_sample_count(image),
                              .word_count = word_count};
    struct gpu_work work = {.count = divide_up(word_count, GROUP_WORDS),
                            .cost = WORD_COST * GROUP_WORDS,
                            .most = GPU_GROUP_LIMIT,
                            .record = record_groups,
                            .context = &(struct words_work){pass, args}};
    return job_record(job, &work, err);
}
