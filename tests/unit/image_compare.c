#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "renderer/image/compare.h"
#include "renderer/image/encode.h"
#include "renderer/image/picture_read.h"
#include "tests/support/scratch.h"

TestSuite(image_compare, .timeout = 30);

#define TWO_PIXELS(kind, type, channels, ...)                                                      \
    (&(struct image){kind, 2, 1, channels,                                                         \
                     .data = {(uint8_t *)(type[8]){__VA_ARGS__}, 8 * sizeof(type), 0}})
#define RGB8(...) TWO_PIXELS(IMAGE_RGBA8, uint8_t, 3, __VA_ARGS__)
#define RGBA8(...) TWO_PIXELS(IMAGE_RGBA8, uint8_t, 4, __VA_ARGS__)
#define RGB16(...) TWO_PIXELS(IMAGE_RGBA16, uint16_t, 3, __VA_ARGS__)

static struct image_difference compare(const struct image *a, const struct image *b)
{
    struct image_difference difference;
    cr_assert(image_compare(a, b, &difference, NULL, &(struct error){0}));
    return difference;
}

Test(image_compare, one_changed_sample_gives_its_psnr_size_and_place)
{
    struct image_difference found =
        compare(RGB8(1, 2, 3, 0, 4, 5, 6, 0), RGB8(1, 2, 3, 9, 4, 15, 6, 9));
    cr_expect_float_eq(found.psnr, 10 * log10(255.0 * 255 / (100.0 / 6)), 1e-9);
    cr_expect_eq(found.largest, 10);
    cr_expect(found.largest_x == 1 && found.largest_y == 0 && found.differing_pixels == 1);
}

Test(image_compare, the_same_picture_is_equal_at_either_depth_and_with_opaque_alpha)
{
    const struct image *picture = RGB8(0, 1, 255, 0, 7, 7, 7, 0);
    cr_expect(isinf(compare(picture, RGB16(0, 257, 65535, 0, 1799, 1799, 1799, 0)).psnr));
    cr_expect(isinf(compare(picture, RGBA8(0, 1, 255, 255, 7, 7, 7, 255)).psnr));
    cr_expect_eq(compare(picture, RGB16(1, 257, 65535, 0, 1799, 1799, 1799, 0)).largest, 1.0 / 257);
}

Test(image_compare, alpha_counts_and_hidden_colour_does_not)
{
    cr_expect(isinf(compare(RGBA8(9, 9, 9, 0), RGBA8(200, 0, 0, 0)).psnr));
    cr_expect_eq(compare(RGBA8(0, 0, 0, 40), RGBA8(0, 0, 0, 0)).largest, 40);
}

Test(image_compare, the_picture_is_grey_where_equal_and_bright_at_one_level)
{
    struct image_difference difference;
    struct image picture;
    cr_assert(image_compare(RGB8(200, 200, 200, 0, 0), RGB8(200, 200, 200, 0, 1), &difference,
                            &picture, &(struct error){0}));
    cr_expect_arr_eq(picture.data.data, ((uint8_t[]){50, 50, 50, 255, 0, 96, 255, 255}), 8);
    bytes_free(&picture.data);
}

Test(image_compare, unequal_sizes_are_both_named)
{
    struct image upright = *RGB8(0);
    upright.width = 1;
    upright.height = 2;
    struct error err = {0};
    cr_expect_not(image_compare(RGB8(0), &upright, &(struct image_difference){0}, NULL, &err));
    cr_expect_not_null(strstr(err.message, "2x1 and 1x2"), "%s", err.message);
}

Test(image_compare, a_jpeg_may_have_stray_bytes_but_they_hide_no_cut)
{
    struct error err;
    struct image image = {.kind = IMAGE_RGBA8, .width = 64, .height = 64, .channels = 3};
    for (uint32_t i = 0; i < image.width * image.height; i++)
        cr_assert(bytes_append(&image.data, &(uint32_t){i * i}, sizeof i, &err));
    struct image_file jpeg;
    cr_assert(image_encode(&image, &(struct frame_params){.format = FORMAT_JPEG, .quality = 85},
                           NULL, &jpeg, &err));
    const size_t first_segment_end = 20;
    struct bytes file = {0};
    cr_assert(
        bytes_append(&file, jpeg.data, first_segment_end, &err) &&
        bytes_append(&file, "ab", 2, &err) &&
        bytes_append(&file, jpeg.data + first_segment_end, jpeg.size - first_segment_end, &err));
    cr_expect(picture_read(scratch_write("whole.jpg", file.data, file.size), &image, &err), "%s",
              err.message);
    image_free(&image);
    cr_expect_not(picture_read(scratch_write("cut.jpg", file.data, file.size - 200), &image, &err));
    cr_expect(strstr(err.message, "cut short"), "%s", err.message);
    image_file_free(&jpeg);
    bytes_free(&file);
}
