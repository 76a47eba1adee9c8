#include "tests/support/pictures.h"

#include <criterion/criterion.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/image/compare.h"
#include "tests/support/scratch.h"

double picture_at(const struct image *image, uint32_t x, uint32_t y, unsigned channel)
{
    size_t pixel = (size_t)y * image->width + x;
    const void *data = image->data.data;
    if (image->kind == IMAGE_FLOAT)
        return ((const float *)data)[pixel * image->channels + channel];
    if (image->kind == IMAGE_RGBA16)
        return ((const uint16_t *)data)[pixel * 4 + channel];
    return image->data.data[pixel * 4 + channel];
}

struct v3 picture_normal_at(const struct image *image, uint32_t x, uint32_t y)
{
    return v3_unit((struct v3){picture_at(image, x, y, 0), picture_at(image, x, y, 1),
                               picture_at(image, x, y, 2)});
}

static double float_psnr(const struct image *found, const struct image *expected)
{
    cr_assert_eq(found->data.size, expected->data.size);
    const float *values = (const float *)found->data.data;
    const float *truth = (const float *)expected->data.data;
    size_t count = found->data.size / sizeof *values;
    double peak = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        peak = fmax(peak, fabsf(truth[i]));
        squares += pow((double)values[i] - truth[i], 2);
    }
    return squares == 0 ? INFINITY : 10 * log10(peak * peak * (double)count / squares);
}

double picture_psnr(const struct image *found, const struct image *expected)
{
    if (expected->kind == IMAGE_FLOAT)
        return float_psnr(found, expected);
    struct error err;
    struct image_difference difference;
    cr_assert(image_compare(found, expected, &difference, NULL, &err), "%s", err.message);
    return difference.psnr;
}

bool pictures_are_equal(const struct image *a, const struct image *b)
{
    return a->data.size == b->data.size && memcmp(a->data.data, b->data.data, a->data.size) == 0;
}

bool picture_is_flat(const struct image *image)
{
    size_t stride = image->data.size / image->width / image->height;
    return memcmp(image->data.data, image->data.data + stride, image->data.size - stride) == 0;
}

static void save(const struct image *image, const char *path)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = image->width,
                     .height = image->height,
                     .format = PNG_FORMAT_RGBA};
    cr_expect(png_image_write_to_file(&png, path, 0, image->data.data, 0, NULL), "%s", png.message);
}

void expect_picture(const struct image *found, const struct image *expected, double least_psnr,
                    const char *what)
{
    static unsigned saved;
    cr_expect(expected->width * expected->height == 1 || !picture_is_flat(expected),
              "%s: the expected picture shows nothing", what);
    double psnr = picture_psnr(found, expected);
    cr_log_info("%.1f dB: %s", psnr, what);
    cr_expect_geq(psnr, least_psnr, "%.1f dB, under %.0f: %s", psnr, least_psnr, what);
    const char *folder = getenv("RELIGHTD_TEST_PICTURES");
    if (psnr >= least_psnr || !folder || found->kind != IMAGE_RGBA8)
        return;
    const char *stem = scratch_text("%s/%s-%u", folder, criterion_current_test->name, saved++);
    save(found, scratch_text("%s-found.png", stem));
    save(expected, scratch_text("%s-expected.png", stem));
}
