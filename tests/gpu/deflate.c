#include <criterion/criterion.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/image/apng.h"
#include "renderer/image/big_endian.h"
#include "renderer/image/encode.h"
#include "renderer/image/png_read.h"
#include "tests/support/encoding.h"
#include "tests/support/fixture.h"
#include "tests/support/patterns.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"

TestSuite(deflate, .init = encoding_open, .fini = encoding_close, .timeout = 300);

static struct error err;

static struct image_file encode_on_gpu(const struct image *image, const char *query, uint8_t litter)
{
    return encoding_run(image, &(struct frame_params){.bits = image->kind == IMAGE_RGBA16 ? 16 : 8},
                        query, litter);
}

/* libpng forgives spare bytes, and a wrong checksum that it meets after the last row. */
static void assert_stream_is_exact(const struct image_file *file, const struct image *image)
{
    const uint8_t *type = memmem(file->data, file->size, "IDAT", 4);
    cr_assert_not_null(type);
    size_t size = load_big32(type - 4), used = 0;
    size_t filtered_size = (size_t)image->height * (1 + image->width * image->channels *
                                                            (image->kind == IMAGE_RGBA16 ? 2 : 1));
    uint8_t *filtered = malloc(filtered_size);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    cr_assert_eq(libdeflate_zlib_decompress_ex(inflater, type + 4, size, filtered, filtered_size,
                                               &used, NULL),
                 LIBDEFLATE_SUCCESS);
    cr_assert_eq(used, size);
    libdeflate_free_decompressor(inflater);
    free(filtered);
}

/* Returns the file's size. */
static size_t round_trip(enum pattern pattern, uint32_t width, uint32_t height, unsigned channels,
                         unsigned seed)
{
    struct image image = pattern_image(pattern, width, height, channels, seed);
    struct image_file file = encode_on_gpu(&image, NULL, (uint8_t)(seed * 85));
    assert_png_holds(&file, &image);
    assert_stream_is_exact(&file, &image);
    size_t size = file.size;
    image_file_free(&file);
    bytes_free(&image.data);
    return size;
}

Test(deflate, libpng_reads_back_every_pattern_at_random_sizes)
{
    unsigned seed = 1;
    for (unsigned round = 0; round < 40 * PATTERN_COUNT; round++) {
        uint32_t width = 1 + rand_r(&seed) % (round % 5 ? 100 : 1500);
        uint32_t height = 1 + rand_r(&seed) % 40;
        round_trip(round % PATTERN_COUNT, width, height, 3 + rand_r(&seed) % 2, round);
    }
}

Test(deflate, libpng_reads_back_the_extreme_shapes)
{
    const uint32_t shapes[][2] = {{1, 1},    {2, 1},    {1, 2},    {4, 1},    {32, 256}, {32, 257},
                                  {33, 128}, {1, 8192}, {8192, 1}, {8191, 3}, {8160, 5}};
    for (unsigned shape = 0; shape < COUNT_OF(shapes); shape++) {
        for (unsigned kind = 0; kind < 2 * PATTERN_COUNT; kind++)
            round_trip(kind / 2, shapes[shape][0], shapes[shape][1], 3 + kind % 2, shape + kind);
    }
}

Test(deflate, libpng_reads_back_16_bits_at_random_sizes)
{
    unsigned seed = 2;
    for (unsigned round = 0; round < 20 * PATTERN_COUNT; round++) {
        uint32_t width = round < PATTERN_COUNT ? 1 : 1 + rand_r(&seed) % (round % 5 ? 100 : 1500);
        struct image image =
            pattern_image(round % PATTERN_COUNT, 2 * width, 1 + rand_r(&seed) % 40, 4, round);
        image.kind = IMAGE_RGBA16;
        image.width = width;
        image.channels = 3 + rand_r(&seed) % 2;
        struct image_file file = encode_on_gpu(&image, NULL, (uint8_t)round);
        assert_png_holds(&file, &image);
        assert_stream_is_exact(&file, &image);
        image_file_free(&file);
        bytes_free(&image.data);
    }
}

/* Flat rows of each width end in a run of each length, before and after the longest match. */
Test(deflate, runs_of_every_length_survive)
{
    for (uint32_t width = 1; width <= 360; width++) {
        round_trip(PATTERN_FLAT, width, 2, 3, width);
        round_trip(PATTERN_FLAT, width, 2, 4, width);
    }
}

Test(deflate, a_frame_of_more_sections_than_a_workgroup_has_invocations_survives)
{
    round_trip(PATTERN_RUNS, 257, 8192, 3, 1);
}

/* Past 16 MiB, carrying a CRC to the end of the stream takes every place of its table. */
Test(deflate, a_long_stream_has_the_right_crc)
{
    cr_expect_gt(round_trip(PATTERN_NOISE, 2100, 2100, 4, 1), 16 * MIB);
}

/* Unlimited, its code would be over 20 bits deep, and a whole span is in the longest codes. */
Test(deflate, a_skewed_frame_is_coded_close_to_its_entropy)
{
    for (unsigned channels = 3; channels <= 4; channels++) {
        size_t size = round_trip(PATTERN_RARE_SPAN, 1024, 512, channels, channels);
        size_t at_two_bits_a_byte = 1024 * 512 * channels / 4;
        cr_expect_lt(size, 1.01 * (double)at_two_bits_a_byte);
    }
}

Test(deflate, noise_barely_grows_and_flat_colour_nearly_vanishes)
{
    for (unsigned channels = 3; channels <= 4; channels++) {
        size_t raw = 1024 * 256 * channels;
        cr_expect_lt(round_trip(PATTERN_NOISE, 1024, 256, channels, 1), 1.005 * (double)raw);
        cr_expect_lt(round_trip(PATTERN_FLAT, 1024, 256, channels, 1), raw / 300);
    }
}

Test(deflate, the_bytes_do_not_depend_on_what_the_buffers_held)
{
    for (enum pattern pattern = 0; pattern < PATTERN_COUNT; pattern++) {
        struct image image = pattern_image(pattern, 333, 77, 3, pattern);
        struct image_file a = encode_on_gpu(&image, NULL, 0), b = encode_on_gpu(&image, NULL, 0xff);
        cr_assert_eq(a.size, b.size);
        cr_expect_arr_eq(a.data, b.data, a.size);
        image_file_free(&a);
        image_file_free(&b);
        bytes_free(&image.data);
    }
}

Test(deflate, pngcheck_passes_every_pattern_and_an_animation_of_them)
{
    struct apng apng = {.frame_count = PATTERN_COUNT, .query = "frames=6"};
    struct image_file file;
    for (unsigned kind = 0; kind < 2 * PATTERN_COUNT; kind++) {
        struct image image = pattern_image(kind / 2, 301, 90, 3 + kind % 2, kind);
        file = encode_on_gpu(&image, "scene=ellipsoid", 0);
        cr_expect(command_accepts("pngcheck -q file", &file), "pattern %u", kind / 2);
        cr_assert(image.channels == 3 || apng_add(&apng, &file, &err), "%s", err.message);
        image_file_free(&file);
        bytes_free(&image.data);
    }
    cr_assert(apng_finish(&apng, &file, &err));
    cr_expect(command_accepts("pngcheck -q file", &file));
    image_file_free(&file);
}

Test(deflate, a_query_of_any_length_is_kept)
{
    struct image image = pattern_image(PATTERN_BALL, 40, 30, 3, 1);
    static char query[8000];
    for (size_t length = 0; length < sizeof query; length += 499) {
        memset(query, 'q', length);
        struct image_file file = encode_on_gpu(&image, query, 0);
        assert_png_holds(&file, &image);
        struct image decoded;
        char *kept = NULL;
        cr_assert(png_decode(file.data, file.size, &decoded, &kept, &err));
        cr_expect_str_eq(kept, query);
        free(kept);
        bytes_free(&decoded.data);
        image_file_free(&file);
    }
    bytes_free(&image.data);
}

static void expect_size_near_libpng(const struct image *image, double factor)
{
    struct image_file ours = encode_on_gpu(image, NULL, 0);
    assert_png_holds(&ours, image);
    struct image_file theirs =
        encode_copy(image, &(struct frame_params){.compression = COMPRESSION_SMALL}, NULL);
    cr_expect_leq(ours.size, factor * (double)theirs.size, "%zu bytes against libpng's %zu",
                  ours.size, theirs.size);
    image_file_free(&ours);
    image_file_free(&theirs);
}

Test(deflate, a_smooth_picture_is_within_a_quarter_of_libpng)
{
    struct image image = pattern_image(PATTERN_BALL, 960, 540, 3, 1);
    expect_size_near_libpng(&image, 1.25);
    bytes_free(&image.data);
}

/* Lit from behind, it is nearly all short runs. These lights are the worst that a search found. */
Test(deflate, the_back_lit_ellipsoid_is_within_a_quarter_of_libpng)
{
    const char *const queries[] = {"azimuth=140deg&elevation=-40deg",
                                   "azimuth=200deg&elevation=25deg",
                                   "azimuth=120deg&elevation=50deg"};
    rig_open();
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        struct image image = rig_draw(&scene, "width=1920&height=1080&%s", queries[i]);
        expect_size_near_libpng(&image, 1.25);
    }
    rig_close();
}

Test(deflate, pictures_of_real_scenes_are_within_a_tenth_of_libpng)
{
    const char *const scenes[] = {"object", "yard", "city"};
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        const char *path =
            fixture_shared(scratch_text("bench/reference/%s/cam4_1920x1080.png", scenes[i]));
        struct image image;
        cr_assert(png_decode_file(path, &image, NULL, &err), "%s", err.message);
        expect_size_near_libpng(&image, 1.1);
        bytes_free(&image.data);
    }
}
