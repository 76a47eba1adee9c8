#include <criterion/criterion.h>

#include "renderer/draw/fetch.h"
#include "tests/support/fixture.h"

TestSuite(fetch, .timeout = 60);

Test(fetch, an_image_of_several_slabs_arrives_whole)
{
    enum { WIDTH = 1001, HEIGHT = 1100, ROW_WORDS = 4 * WIDTH };
    struct error err;
    struct gpu *gpu = fixture_gpu(0);
    struct image image = {.kind = IMAGE_FLOAT, .width = WIDTH, .height = HEIGHT, .channels = 4};
    struct encoder_sizes sizes = encoder_of(image.kind)->sizes(&image);
    image.headroom = sizes.headroom;
    struct gpu_buffer *written = gpu_buffer_create(gpu, GPU_MEMORY_DEVICE, sizes.readback, &err);
    struct gpu_buffer *slab = gpu_buffer_create(gpu, GPU_MEMORY_HOST, FETCH_SLAB_BYTES, &err);
    struct job_timing timing = {0};
    struct gpu_job job = {
        .gpu = gpu, .commands = gpu_commands_create(gpu, 0, &err), .timing = &timing};
    cr_assert(written && slab && job.commands, "%s", err.message);
    job_begin(&job);
    uint64_t row_size = ROW_WORDS * sizeof(uint32_t);
    for (uint32_t row = 0; row < HEIGHT; row++)
        gpu_fill(job.commands, written, sizes.headroom + row * row_size, row_size, row + 1);

    struct encoding encoding = {.image = image, .readback = written};
    cr_assert(job_finish(&job, &err) && fetch_image(&job, &encoding, slab, &image, &err), "%s",
              err.message);
    cr_assert_eq(image.data.size, HEIGHT * row_size);
    size_t wrong = 0;
    for (size_t i = 0; i < image.data.size / sizeof(uint32_t); i++)
        wrong += ((const uint32_t *)image.data.data)[i] != i / ROW_WORDS + 1;
    cr_expect_eq(wrong, 0);
    image_free(&image);
    gpu_commands_destroy(job.commands);
    gpu_buffer_destroy(slab);
    gpu_buffer_destroy(written);
    gpu_destroy(gpu);
}
