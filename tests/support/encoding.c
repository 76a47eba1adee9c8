#include "tests/support/encoding.h"

#include <criterion/criterion.h>
#include <string.h>

#include "renderer/encode/encoder.h"
#include "tests/support/fixture.h"

enum { GUARD_SIZE = 4096 };

static struct gpu *gpu;
static struct gpu_commands *commands;
static struct error err;

void encoding_open(void)
{
    gpu = fixture_gpu(0);
    commands = gpu_commands_create(gpu, 0, &err);
    cr_assert_not_null(commands, "%s", err.message);
}

void encoding_close(void)
{
    gpu_commands_destroy(commands);
    gpu_destroy(gpu);
}

static struct gpu_buffer *littered_buffer(uint64_t size, uint8_t litter)
{
    struct gpu_buffer *buffer = gpu_buffer_create(gpu, GPU_MEMORY_HOST, size + GUARD_SIZE, &err);
    cr_assert_not_null(buffer, "%s", err.message);
    memset(buffer->mapped, litter, size + GUARD_SIZE);
    return buffer;
}

static void check_guard_and_destroy(struct gpu_buffer *buffer, uint64_t size, uint8_t litter)
{
    uint8_t guard[GUARD_SIZE];
    memset(guard, litter, sizeof guard);
    cr_assert_arr_eq((uint8_t *)buffer->mapped + size, guard, sizeof guard, "written past the end");
    gpu_buffer_destroy(buffer);
}

struct image_file encoding_run(const struct image *image, const struct frame_params *params,
                               const char *query, uint8_t litter)
{
    struct image result = {.kind = image_kind_needed(params, false),
                           .width = image->width,
                           .height = image->height,
                           .channels = image->channels,
                           .quality = params->quality};
    const struct encoder *encoder = encoder_of(result.kind);
    struct encoder_sizes sizes = encoder->sizes(&result);
    result.headroom = sizes.headroom;
    struct gpu_buffer *pixels = littered_buffer(image->data.size, litter);
    struct gpu_buffer *scratch = littered_buffer(sizes.scratch, litter);
    struct gpu_buffer *output = littered_buffer(sizes.readback, litter);
    memcpy(pixels->mapped, image->data.data, image->data.size);
    struct encoding encoding = {result, pixels, scratch, output};

    struct job_timing timing = {0};
    struct gpu_job job = {.gpu = gpu, .commands = commands, .timing = &timing};
    job_begin(&job);
    struct image_file file;
    cr_assert(encoder->record(&job, &encoding, &err) && job_finish(&job, &err), "%s", err.message);
    /* A fetch leaves this part behind. */
    uint64_t filled = encoder->filled ? encoder->filled(output->mapped) : sizes.readback;
    cr_assert_leq(filled, sizes.readback - sizes.tail);
    memset((uint8_t *)output->mapped + filled, ~litter, sizes.readback - sizes.tail - filled);
    cr_assert(encoder->collect(&encoding, &result.data, &err) && image_copy_data(&result, &err) &&
                  image_encode(&result, params, query, &file, &err),
              "%s", err.message);
    check_guard_and_destroy(pixels, image->data.size, litter);
    check_guard_and_destroy(scratch, sizes.scratch, litter);
    check_guard_and_destroy(output, sizes.readback, litter);
    return file;
}
