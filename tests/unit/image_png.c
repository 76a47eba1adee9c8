#include <criterion/criterion.h>
#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/image/apng.h"
#include "renderer/image/png_read.h"
#include "tests/support/patterns.h"

TestSuite(png, .timeout = 60);

static const struct frame_params small = {.compression = COMPRESSION_SMALL};
static struct error err;

Test(png, both_depths_and_both_efforts_read_back_exactly)
{
    for (unsigned kind = 0; kind < 8; kind++) {
        struct image image = pattern_image(PATTERN_NOISE, 62, 17, 3 + kind % 2, kind);
        if (kind & 2) {
            image.kind = IMAGE_RGBA16;
            image.width /= 2;
        }
        struct frame_params params = {.compression =
                                          kind & 4 ? COMPRESSION_SMALL : COMPRESSION_FAST};
        struct image_file file = encode_copy(&image, &params, "a=1");
        assert_png_holds(&file, &image);
        cr_expect(command_accepts("pngcheck -q file", &file));
        image_file_free(&file);
        bytes_free(&image.data);
    }
}

/* A round trip would hide a swap made both ways. */
Test(png, sixteen_bit_samples_have_their_high_byte_first)
{
    uint16_t pixel[4] = {0x12ff, 0x3400, 0x5680, 0};
    struct image image = {IMAGE_RGBA16, 1, 1, 3, .data = {(uint8_t *)pixel, sizeof pixel, 0}};
    struct image_file file = encode_copy(&image, &small, NULL);
    png_image reader = {.version = PNG_IMAGE_VERSION};
    cr_assert(png_image_begin_read_from_memory(&reader, file.data, file.size));
    uint16_t read[3];
    cr_assert(png_image_finish_read(&reader, NULL, read, 0, NULL));
    cr_expect_arr_eq(read, pixel, sizeof read);
    image_file_free(&file);
}

Test(png, the_query_is_read_back_or_is_absent)
{
    struct image image = pattern_image(PATTERN_FLAT, 3, 2, 3, 0), decoded;
    const char *const queries[] = {"scene=my%20scan.ply&yaw=1", NULL};
    for (size_t i = 0; i < 2; i++) {
        struct image_file file = encode_copy(&image, &small, queries[i]);
        char *query = "unset";
        cr_assert(png_decode(file.data, file.size, &decoded, &query, &err));
        cr_expect(queries[i] ? query && strcmp(query, queries[i]) == 0 : !query);
        free(query);
        bytes_free(&decoded.data);
        image_file_free(&file);
    }
    bytes_free(&image.data);
}

static void expect_first_pixel(png_uint_32 format, const uint8_t *samples, const uint8_t *palette,
                               unsigned channels, const uint8_t expected[4])
{
    png_image writer = {.version = PNG_IMAGE_VERSION,
                        .width = 1,
                        .height = 1,
                        .format = format,
                        .colormap_entries = palette ? 2 : 0};
    uint8_t file[1024];
    png_alloc_size_t size = sizeof file;
    cr_assert(png_image_write_to_memory(&writer, file, &size, 0, samples, 0, palette));
    struct image image;
    cr_assert(png_decode(file, size, &image, NULL, &err), "%s", err.message);
    cr_expect_eq(image.channels, channels);
    cr_expect_arr_eq(image.data.data, expected, 4);
    bytes_free(&image.data);
}

Test(png, grey_and_palette_files_read_as_colour)
{
    const uint8_t grey[] = {90, 7}, index[] = {1}, palette[] = {1, 2, 3, 255, 5, 6, 7, 8};
    expect_first_pixel(PNG_FORMAT_GRAY, grey, NULL, 3, (uint8_t[]){90, 90, 90, 255});
    expect_first_pixel(PNG_FORMAT_GA, grey, NULL, 4, (uint8_t[]){90, 90, 90, 7});
    expect_first_pixel(PNG_FORMAT_RGBA_COLORMAP, index, palette, 4, palette + 4);
}

static void expect_refusal(const void *data, size_t size, const char *cause)
{
    struct image image;
    cr_assert_not(png_decode(data, size, &image, NULL, &err), "read %zu bytes", size);
    cr_expect_eq(err.kind, ERROR_UNREADABLE);
    cr_expect_not_null(strstr(err.message, cause), "%s", err.message);
}

Test(png, a_file_that_is_no_whole_png_is_told_why)
{
    struct image image = pattern_image(PATTERN_NOISE, 9, 5, 3, 0);
    struct image_file file = encode_copy(&image, &small, "a=1");
    expect_refusal(file.data, 0, "empty");
    expect_refusal("GIF89a, say", 11, "not a PNG");
    for (size_t size = 8; size < file.size; size++)
        expect_refusal(file.data, size, "cut short");
    ((uint8_t *)file.allocation)[file.size / 2] ^= 1;
    expect_refusal(file.data, file.size, "damaged");
    image_file_free(&file);
    bytes_free(&image.data);

    cr_expect_not(png_decode_file("/no/such.png", &image, NULL, &err));
    cr_expect_not_null(strstr(err.message, "/no/such.png"), "%s", err.message);
}

static bool add_pattern(struct apng *apng, uint32_t width, struct bytes *pixels)
{
    /* Large enough that libpng spreads it over several chunks. */
    struct image image = pattern_image(PATTERN_NOISE, width, 300, 4, apng->frames_added);
    struct image_file file = encode_copy(&image, &small, "frame=0");
    bool added = apng_add(apng, &file, &err);
    cr_assert(bytes_append(pixels, image.data.data, image.data.size, &(struct error){0}));
    image_file_free(&file);
    bytes_free(&image.data);
    return added;
}

Test(png, ffmpeg_reads_every_frame_of_an_animation)
{
    struct apng apng = {.frame_count = 3, .query = "frames=3"};
    struct bytes pixels = {0};
    for (unsigned frame = 0; frame < apng.frame_count; frame++)
        cr_assert(add_pattern(&apng, 250, &pixels), "%s", err.message);
    struct image_file file;
    cr_assert(apng_finish(&apng, &file, &err));
    apng_free(&apng);

    char *command = NULL, *query = NULL;
    cr_assert_gt(
        asprintf(&command,
                 "ffmpeg -v error -f apng -i file -pix_fmt rgba -f crc - | grep -qx CRC=0x%08x",
                 libdeflate_adler32(1, pixels.data, pixels.size)),
        0);
    cr_expect(command_accepts(command, &file));

    struct image first;
    cr_assert(png_decode(file.data, file.size, &first, &query, &err), "%s", err.message);
    cr_expect_arr_eq(first.data.data, pixels.data, first.data.size);
    cr_expect_str_eq(query, "frames=3");
    free(query);
    free(command);
    bytes_free(&first.data);
    bytes_free(&pixels);
    image_file_free(&file);
}

Test(png, an_animation_blames_the_background_where_only_some_frames_have_alpha)
{
    struct apng apng = {.frame_count = 2};
    struct bytes pixels = {0};
    cr_assert(add_pattern(&apng, 2, &pixels));
    struct image opaque = pattern_image(PATTERN_FLAT, 2, 300, 3, 0);
    struct image_file file = encode_copy(&opaque, &small, NULL);
    cr_expect_not(apng_add(&apng, &file, &err));
    cr_expect_str_eq(err.field, "background", "%s", err.message);
    image_file_free(&file);
    bytes_free(&opaque.data);
    bytes_free(&pixels);
    apng_free(&apng);
}

Test(png, an_animation_refuses_another_size_and_growing_past_its_limit)
{
    struct apng apng = {.frame_count = 3};
    struct bytes pixels = {0};
    cr_assert(add_pattern(&apng, 2, &pixels));
    cr_expect_not(add_pattern(&apng, 3, &pixels));
    cr_expect_eq(err.kind, ERROR_INVALID);
    cr_expect_not_null(strstr(err.message, "3x300"), "%s", err.message);

    struct image_file huge = {.data = apng.file.data, .size = APNG_SIZE_LIMIT};
    cr_expect_not(apng_add(&apng, &huge, &err));
    cr_expect_eq(err.kind, ERROR_TOO_LARGE);
    apng_free(&apng);
    bytes_free(&pixels);
}
