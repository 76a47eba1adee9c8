#include <criterion/criterion.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/patterns.h"

TestSuite(image_formats, .timeout = 120);

Test(image_formats, the_last_extension_picks_the_format_in_any_case)
{
    cr_expect_eq(image_format_of_path("a.jpg/out.PNG"), FORMAT_PNG);
    cr_expect_eq(image_format_of_path("a.Jpeg"), FORMAT_JPEG);
    cr_expect_eq(image_format_of_path("a.jpg"), FORMAT_JPEG);
    cr_expect_eq(image_format_of_path("a.png.exr"), FORMAT_EXR);
    cr_expect_eq(image_format_of_path("a.npy"), FORMAT_NPY);
    cr_expect_eq(image_format_of_path("a.png/out"), -1);
    cr_expect_eq(image_format_of_path("png"), -1);
}

enum { WIDTH = 19, HEIGHT = 37, PIXELS = WIDTH * HEIGHT };

static struct image float_ramp(unsigned channels)
{
    static float samples[PIXELS * 4];
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        samples[i] = 1000.25f * (float)i - 3;
    return (struct image){.kind = IMAGE_FLOAT,
                          .width = WIDTH,
                          .height = HEIGHT,
                          .channels = channels,
                          .data = {(uint8_t *)samples, PIXELS * channels * sizeof(float), 0}};
}

Test(image_formats, an_npy_file_has_an_aligned_header_and_then_the_floats)
{
    const char *const shapes[] = {[1] = "(37, 19)", [3] = "(37, 19, 3)", [4] = "(37, 19, 4)"};
    for (unsigned channels = 1; channels <= 4; channels += channels == 1 ? 2 : 1) {
        struct image image = float_ramp(channels);
        struct image_file file =
            encode_copy(&image, &(struct frame_params){.format = FORMAT_NPY}, NULL);
        char dictionary[128], header[129];
        snprintf(dictionary, sizeof dictionary,
                 "{'descr': '<f4', 'fortran_order': False, 'shape': %s, }", shapes[channels]);
        snprintf(header, sizeof header, "\x93NUMPY\x01%c\x76%c%-117.117s\n", 0, 0, dictionary);
        cr_assert_eq(file.size, 128 + image.data.size);
        cr_expect_arr_eq(file.data, header, 128);
        cr_expect_arr_eq(file.data + 128, image.data.data, image.data.size);
        image_file_free(&file);
    }
}

/* ffmpeg has a reader of its own. It gives planes in the order G, B, R, A, and their Adler-32. */
static void expect_ffmpeg_reads(const struct image_file *file, const struct image *image)
{
    const float *samples = (const float *)image->data.data;
    const unsigned plane_order[] = {image->channels == 1 ? 0 : 1, 2, 0, 3};
    uint32_t checksum = 1;
    for (unsigned plane = 0; plane < image->channels; plane++) {
        for (size_t i = 0; i < PIXELS; i++)
            checksum = libdeflate_adler32(
                checksum, &samples[i * image->channels + plane_order[plane]], sizeof(float));
    }
    char command[128];
    snprintf(command, sizeof command,
             "ffmpeg -v error -f image2 -c exr -i file -f crc - | grep -qx CRC=0x%08x", checksum);
    cr_expect(command_accepts(command, file), "%u channels", image->channels);
}

Test(image_formats, ffmpeg_reads_the_exact_floats_of_an_exr_plain_or_zipped)
{
    for (unsigned channels = 1; channels <= 4; channels += channels == 1 ? 2 : 1) {
        struct image image = float_ramp(channels);
        struct frame_params params = {.format = FORMAT_EXR};
        struct image_file plain = encode_copy(&image, &params, "mode=depth");
        params.compression = COMPRESSION_SMALL;
        struct image_file zipped = encode_copy(&image, &params, "mode=depth");
        expect_ffmpeg_reads(&plain, &image);
        expect_ffmpeg_reads(&zipped, &image);
        cr_expect_lt(zipped.size, plain.size);
        image_file_free(&plain);
        image_file_free(&zipped);
    }
}

Test(image_formats, floats_that_do_not_compress_survive_a_zipped_exr)
{
    struct image image = pattern_image(PATTERN_NOISE, WIDTH, HEIGHT, 4, 1);
    image.kind = IMAGE_FLOAT;
    image.channels = 1;
    for (size_t i = 3; i < image.data.size; i += 4)
        image.data.data[i] &= 0xbf; /* finite */
    struct frame_params params = {.format = FORMAT_EXR, .compression = COMPRESSION_SMALL};
    struct image_file file = encode_copy(&image, &params, NULL);
    expect_ffmpeg_reads(&file, &image);
    image_file_free(&file);
    bytes_free(&image.data);
}
