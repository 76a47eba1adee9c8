/* The GPU's JPEGs, judged by libjpeg and against its own. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <turbojpeg.h>

#include "renderer/base/numbers.h"
#include "renderer/image/png_read.h"
#include "tests/support/encoding.h"
#include "tests/support/fixture.h"
#include "tests/support/patterns.h"

TestSuite(jpeg, .init = encoding_open, .fini = encoding_close, .timeout = 300);

/* The sum over all channels of all pixels. A warning from the decoder is a failure. */
static double squared_error(const struct image_file *file, const struct image *image)
{
    tjhandle decoder = tjInitDecompress();
    int width, height, subsampling, space;
    cr_assert_eq(
        tjDecompressHeader3(decoder, file->data, file->size, &width, &height, &subsampling, &space),
        0);
    cr_assert(width == (int)image->width && height == (int)image->height);
    uint8_t *pixels = malloc(image->data.size);
    cr_assert_eq(tjDecompress2(decoder, file->data, file->size, pixels, width, 0, height, TJPF_RGBA,
                               TJFLAG_ACCURATEDCT),
                 0, "%s", tjGetErrorStr2(decoder));
    double sum = 0;
    for (size_t i = 0; i < image->data.size; i++)
        sum += i % 4 < 3 ? pow(pixels[i] - image->data.data[i], 2) : 0;
    free(pixels);
    tjDestroy(decoder);
    return sum;
}

static void expect_as_good_as_libjpeg(const struct image *image, int quality)
{
    struct frame_params params = {.format = FORMAT_JPEG, .quality = quality};
    struct image_file ours = encoding_run(image, &params, NULL, (uint8_t)(85 * quality));
    struct image_file theirs = encode_copy(image, &params, NULL);
    double loss_db =
        10 * log10((squared_error(&ours, image) + 1) / (squared_error(&theirs, image) + 1));
    cr_expect_leq(loss_db, 0.3, "%ux%u at %d: %.2f dB worse", image->width, image->height, quality,
                  loss_db);
    cr_expect_leq(ours.size, 1.05 * (double)theirs.size, "%ux%u at %d: %zu bytes against %zu",
                  image->width, image->height, quality, ours.size, theirs.size);
    image_file_free(&ours);
    image_file_free(&theirs);
}

static void try_pattern(enum pattern pattern, uint32_t width, uint32_t height, int quality)
{
    struct image image = pattern_image(pattern, width, height, 3, width + quality);
    expect_as_good_as_libjpeg(&image, quality);
    bytes_free(&image.data);
}

Test(jpeg, every_quality_matches_libjpeg_on_every_pattern_at_random_sizes)
{
    unsigned seed = 1;
    for (int quality = 1; quality <= 100; quality++)
        for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++)
            try_pattern(pattern, 40 + rand_r(&seed) % 200, 40 + rand_r(&seed) % 100, quality);
}

Test(jpeg, the_extreme_shapes_match_libjpeg)
{
    const uint32_t shapes[][2] = {{1, 1},    {8, 8},     {17, 9},     {1, 8192},
                                  {8192, 1}, {8191, 19}, {2048, 1500}};
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        try_pattern(PATTERN_NOISE, shapes[i][0], shapes[i][1], 85);
        try_pattern(PATTERN_BALL, shapes[i][0], shapes[i][1], 95);
    }
}

Test(jpeg, the_costliest_blocks_fit_their_buffers)
{
    struct image image = pattern_image(PATTERN_NOISE, 256, 128, 3, 1);
    for (size_t i = 0; i < image.data.size; i++)
        image.data.data[i] = image.data.data[i] < 128 ? 0 : 255;
    expect_as_good_as_libjpeg(&image, 100);
    for (size_t i = 0; i < image.data.size; i++)
        image.data.data[i] = image.data.data[i / 4 * 4 + 3];
    expect_as_good_as_libjpeg(&image, 100);
    bytes_free(&image.data);
}

Test(jpeg, a_picture_of_a_real_scene_matches_libjpeg)
{
    struct error err;
    struct image image;
    cr_assert(png_decode_file(fixture_shared("bench/reference/object/cam0_480x270.png"), &image,
                              NULL, &err),
              "%s", err.message);
    for (int quality = 25; quality <= 100; quality += 15)
        expect_as_good_as_libjpeg(&image, quality);
    bytes_free(&image.data);
}
