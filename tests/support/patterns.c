#include "tests/support/patterns.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/image/png_read.h"
#include "tests/support/scratch.h"

struct painter {
    enum pattern pattern;
    struct image image;
    unsigned seed;
    unsigned run_left;
    int run_byte;
};

static int paeth_guess(const uint8_t *sample, uint32_t x, uint32_t y, size_t row_size)
{
    int left = x ? *(sample - 4) : 0, above = y ? *(sample - row_size) : 0;
    int corner = x && y ? *(sample - row_size - 4) : 0;
    int plane = left + above - corner;
    if (abs(plane - left) <= abs(plane - above) && abs(plane - left) <= abs(plane - corner))
        return left;
    return abs(plane - above) <= abs(plane - corner) ? above : corner;
}

static int next_residual(struct painter *painter, uint32_t x, uint32_t y, unsigned channel)
{
    int random = rand_r(&painter->seed);
    if (painter->pattern == PATTERN_RARE_SPAN && y == 0 && x < 40)
        return 64 + (int)(4 * x + channel);
    if (painter->pattern != PATTERN_RUNS)
        return __builtin_ctz(random | 1 << 24);
    if (painter->run_left > 0) {
        painter->run_left--;
        return painter->run_byte;
    }
    painter->run_left = rand_r(&painter->seed) % (1 << random % 12);
    painter->run_byte = rand_r(&painter->seed) % 2 ? 0 : random % 3;
    return random % 5 ? 1 + random % 255 : painter->run_byte;
}

static int ball_sample(const struct image *image, uint32_t x, uint32_t y, unsigned channel)
{
    double radius = 0.4 * image->height;
    double u = (x - 0.5 * image->width) / radius, v = (y - 0.5 * image->height) / radius;
    if (u * u + v * v >= 1)
        return channel == 3 ? 0 : 20;
    double light = fmax(0, 0.7 * sqrt(1 - u * u - v * v) - 0.5 * (u + v));
    return channel == 3 ? 255 : (int)(240 * sqrt(light / (1 + 2 * channel)));
}

static void paint_sample(struct painter *painter, uint32_t x, uint32_t y, unsigned channel)
{
    const struct image *image = &painter->image;
    size_t row_size = (size_t)image->width * 4;
    uint8_t *sample = &image->data.data[y * row_size + 4 * x + channel];
    if (painter->pattern == PATTERN_NOISE || channel >= image->channels)
        *sample = rand_r(&painter->seed) >> 8;
    else if (painter->pattern == PATTERN_FLAT)
        *sample = 70 * channel;
    else if (painter->pattern == PATTERN_BALL)
        *sample = ball_sample(image, x, y, channel);
    else
        *sample = paeth_guess(sample, x, y, row_size) + next_residual(painter, x, y, channel);
}

struct image pattern_image(enum pattern pattern, uint32_t width, uint32_t height, unsigned channels,
                           unsigned seed)
{
    struct painter painter = {
        .pattern = pattern,
        .image = {.kind = IMAGE_RGBA8, .width = width, .height = height, .channels = channels},
        .seed = seed,
    };
    struct error err = {0};
    size_t size = (size_t)width * height * 4;
    cr_assert(bytes_reserve(&painter.image.data, size, &err));
    painter.image.data.size = size;
    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t sample = 0; sample < 4 * width; sample++)
            paint_sample(&painter, sample / 4, y, sample % 4);
    }
    return painter.image;
}

struct image_file encode_copy(const struct image *image, const struct frame_params *params,
                              const char *query)
{
    struct error err = {0};
    struct image copy = *image;
    copy.data = (struct bytes){0};
    cr_assert(bytes_append(&copy.data, image->data.data, image->data.size, &err));
    struct image_file file;
    cr_assert(image_encode(&copy, params, query, &file, &err), "%s", err.message);
    cr_assert_null(copy.data.data);
    return file;
}

void assert_png_holds(const struct image_file *file, const struct image *image)
{
    struct error err = {0};
    struct image decoded;
    cr_assert(png_decode(file->data, file->size, &decoded, NULL, &err), "%ux%ux%u: %s",
              image->width, image->height, image->channels, err.message);
    cr_assert(decoded.kind == image->kind && decoded.channels == image->channels);
    cr_assert(decoded.width == image->width && decoded.height == image->height);
    size_t sample_size = image->kind == IMAGE_RGBA16 ? 2 : 1, at = 0;
    while (at < image->data.size && memcmp(decoded.data.data + at, image->data.data + at,
                                           image->channels * sample_size) == 0)
        at += 4 * sample_size;
    cr_assert_eq(at, image->data.size, "%ux%ux%u: pixel %zu differs", image->width, image->height,
                 image->channels, at / (4 * sample_size));
    bytes_free(&decoded.data);
}

bool command_accepts(const char *command, const struct image_file *file)
{
    scratch_write("file", file->data, file->size);
    return scratch_run("%s", command);
}
