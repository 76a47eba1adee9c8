#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/encoding.h"
#include "tests/support/patterns.h"

TestSuite(exr, .init = encoding_open, .fini = encoding_close, .timeout = 60);

Test(exr, the_gpus_file_has_the_bytes_of_the_hosts)
{
    /* The host writes the last in several bands. */
    const uint32_t shapes[][2] = {{1, 1}, {19, 37}, {1, 8192}, {8192, 2}, {1001, 600}};
    const struct frame_params params = {.format = FORMAT_EXR};
    for (unsigned i = 0; i < 2 * COUNT_OF(shapes); i++) {
        uint32_t width = shapes[i / 2][0], height = shapes[i / 2][1], channels = i % 2 ? 4 : 1;
        struct image image = pattern_image(PATTERN_NOISE, channels * width, height, 4, i);
        image.kind = IMAGE_FLOAT;
        image.width = width;
        image.channels = channels;
        struct image_file ours = encoding_run(&image, &params, "mode=depth", (uint8_t)(85 * i));
        struct image_file theirs = encode_copy(&image, &params, "mode=depth");
        cr_assert_eq(ours.size, theirs.size, "%ux%ux%u", width, height, channels);
        cr_expect_arr_eq(ours.data, theirs.data, ours.size, "%ux%ux%u", width, height, channels);
        image_file_free(&ours);
        image_file_free(&theirs);
        bytes_free(&image.data);
    }
}
