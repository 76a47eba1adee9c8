#include <criterion/criterion.h>
#include <libdeflate.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <turbojpeg.h>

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

static uint8_t *decode_jpeg(const uint8_t *data, size_t size, const struct image *like)
{
    tjhandle decoder = tjInitDecompress();
    int width, height, subsampling, space;
    cr_assert_eq(tjDecompressHeader3(decoder, data, size, &width, &height, &subsampling, &space),
                 0);
    cr_assert(width == (int)like->width && height == (int)like->height);
    uint8_t *pixels = malloc(like->data.size);
    cr_assert_eq(tjDecompress2(decoder, data, size, pixels, width, 0, height, TJPF_RGBA, 0), 0,
                 "%s", tjGetErrorStr2(decoder));
    tjDestroy(decoder);
    return pixels;
}

static void expect_like_one_piece(uint32_t width, uint32_t height, int quality, int subsampling)
{
    struct image image = pattern_image(PATTERN_RUNS, width, height, 3, width);
    struct image_file joined = encode_copy(
        &image, &(struct frame_params){.format = FORMAT_JPEG, .quality = quality}, NULL);
    tjhandle encoder = tjInitCompress();
    unsigned char *whole = NULL;
    unsigned long size = 0;
    cr_assert_eq(tjCompress2(encoder, image.data.data, (int)width, 0, (int)height, TJPF_RGBX,
                             &whole, &size, subsampling, quality, TJFLAG_ACCURATEDCT),
                 0);
    uint8_t *got = decode_jpeg(joined.data, joined.size, &image);
    uint8_t *expected = decode_jpeg(whole, size, &image);
    cr_expect_eq(memcmp(got, expected, image.data.size), 0, "%ux%u", width, height);
    free(got);
    free(expected);
    tjFree(whole);
    tjDestroy(encoder);
    image_file_free(&joined);
    bytes_free(&image.data);
}

Test(image_formats, a_jpeg_of_strips_shows_the_pixels_of_one_made_whole)
{
    expect_like_one_piece(1, 1, 1, TJSAMP_420);
    expect_like_one_piece(1, 8192, 100, TJSAMP_444);
    expect_like_one_piece(1001, 803, 90, TJSAMP_444);
    /* More strips than there are restart markers. */
    expect_like_one_piece(8191, 451, 85, TJSAMP_420);
}

Test(image_formats, a_jpeg_has_the_same_bytes_on_one_core)
{
    struct image image = pattern_image(PATTERN_BALL, 1000, 800, 3, 0);
    struct frame_params params = {.format = FORMAT_JPEG, .quality = 85};
    struct image_file on_all = encode_copy(&image, &params, NULL);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    struct image_file on_one = encode_copy(&image, &params, NULL);
    cr_assert_eq(on_all.size, on_one.size);
    cr_expect_arr_eq(on_all.data, on_one.data, on_all.size);
    image_file_free(&on_all);
    image_file_free(&on_one);
    bytes_free(&image.data);
}

enum { WIDTH = 19, HEIGHT = 37, PIXELS = WIDTH * HEIGHT };

static struct image float_ramp(unsigned channels)
{
    static float samples[PIXELS * 4];
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        samples[i] = 1000.25f * (float)i - 3;
    return (struct image){IMAGE_FLOAT,
                          WIDTH,
                          HEIGHT,
                          channels,
                          {(uint8_t *)samples, PIXELS * channels * sizeof(float), 0},
                          {0}};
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
