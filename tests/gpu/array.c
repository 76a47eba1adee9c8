#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/image/npy.h"
#include "tests/support/encoding.h"
#include "tests/support/patterns.h"

TestSuite(array, .init = encoding_open, .fini = encoding_close, .timeout = 60);

enum { INFINITE = 0x7c00, NEGATIVE = 0x8000, CASE_LIMIT = 8 * INFINITE + 16 };

static float floats[CASE_LIMIT];
static uint16_t halves[CASE_LIMIT];
static uint32_t case_count;

static void add_case(float value, unsigned half)
{
    for (unsigned sign = 0; sign <= NEGATIVE; sign += NEGATIVE, case_count++) {
        floats[case_count] = sign ? -value : value;
        halves[case_count] = half | sign;
    }
}

/* Takes infinity for the power of two that would be there. */
static float value_of(unsigned half)
{
    int exponent = (int)half >> 10;
    return exponent ? ldexpf((float)(1024 + half % 1024), exponent - 25) : ldexpf((float)half, -24);
}

Test(array, floats_round_to_the_nearest_half_with_ties_to_even)
{
    for (unsigned half = 0; half < INFINITE; half++) {
        float tie = (value_of(half) + value_of(half + 1)) / 2;
        add_case(value_of(half), half);
        add_case(nextafterf(tie, 0), half);
        add_case(tie, half + half % 2);
        add_case(nextafterf(tie, INFINITY), half + 1);
    }
    add_case(FLT_TRUE_MIN, 0);
    add_case(FLT_MIN, 0);
    add_case(FLT_MAX, INFINITE);
    add_case(INFINITY, INFINITE);
    add_case(NAN, 0x7e00);
    /* An odd count leaves the last word half full. */
    uint32_t count = case_count - 1;
    struct image image = {.kind = IMAGE_FLOAT,
                          .width = count,
                          .height = 1,
                          .channels = 1,
                          .data = {(uint8_t *)floats, count * sizeof *floats, 0}};
    struct frame_params params = {.format = FORMAT_NPY, .dtype = DTYPE_FLOAT16};
    struct image_file file = encoding_run(&image, &params, NULL, 0x55);
    cr_assert_eq(file.size, NPY_HEADER_SIZE + count * sizeof *halves);
    cr_expect_arr_eq(file.data + NPY_HEADER_SIZE, halves, count * sizeof *halves);
    image_file_free(&file);
}

Test(array, bytes_are_the_first_channels_of_each_pixel)
{
    enum { WIDTH = 19, HEIGHT = 37 };
    const unsigned channel_counts[] = {1, 3, 4};
    const struct frame_params params = {.format = FORMAT_NPY, .dtype = DTYPE_UINT8};
    for (unsigned i = 0; i < COUNT_OF(channel_counts); i++) {
        size_t channels = channel_counts[i], wrong = 0;
        struct image image = pattern_image(PATTERN_NOISE, WIDTH, HEIGHT, channels, i);
        struct image_file file = encoding_run(&image, &params, NULL, 0x55);
        cr_assert_eq(file.size, NPY_HEADER_SIZE + channels * WIDTH * HEIGHT);
        for (size_t pixel = 0; pixel < (size_t)WIDTH * HEIGHT; pixel++)
            wrong += memcmp(file.data + NPY_HEADER_SIZE + channels * pixel,
                            image.data.data + 4 * pixel, channels) != 0;
        cr_expect_eq(wrong, 0, "%zu channels", channels);
        image_file_free(&file);
        bytes_free(&image.data);
    }
}
