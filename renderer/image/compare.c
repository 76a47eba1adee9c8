#include "renderer/image/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"

/* Samples are compared in 16 bits, where an 8-bit level is exactly this. */
enum { LEVEL = 257, FULL = UINT16_MAX };

struct pixel {
    int32_t samples[4];
};

static struct pixel load_premultiplied(const struct image *image, size_t index)
{
    struct pixel pixel;
    for (int i = 0; i < 4; i++) {
        size_t at = 4 * index + i;
        pixel.samples[i] = image->kind == IMAGE_RGBA16 ? ((const uint16_t *)image->data.data)[at]
                                                       : image->data.data[at] * LEVEL;
    }
    if (image->channels == 3)
        pixel.samples[3] = FULL;
    for (int i = 0; i < 3 && pixel.samples[3] != FULL; i++)
        pixel.samples[i] =
            (int32_t)(((int64_t)pixel.samples[i] * pixel.samples[3] + FULL / 2) / FULL);
    return pixel;
}

/* Equal pixels are a dim grey. Others run from blue, at one level or less, through red at 16
 * levels to yellow at 255: on a scale of doublings, since most differences are small. */
static void paint(uint8_t *to, const struct pixel *original, int32_t gap)
{
    if (gap == 0) {
        const int32_t *rgb = original->samples;
        memset(to, (rgb[0] + 2 * rgb[1] + rgb[2]) / (16 * LEVEL), 3);
    } else {
        float heat = fmaxf(0, log2f((float)gap / LEVEL) / 4);
        to[0] = (uint8_t)(255 * fminf(heat, 1));
        to[1] = (uint8_t)(heat > 1 ? 255 * (heat - 1) : 96 * (1 - heat));
        to[2] = (uint8_t)(255 * fmaxf(1 - heat, 0));
    }
    to[3] = UINT8_MAX;
}

bool image_compare(const struct image *a, const struct image *b,
                   struct image_difference *difference, struct image *picture, struct error *err)
{
    if (a->width != b->width || a->height != b->height)
        return error_set(err, ERROR_INVALID, "the pictures differ in size: %ux%u and %ux%u",
                         a->width, a->height, b->width, b->height);
    size_t count = (size_t)a->width * a->height;
    if (picture) {
        *picture = (struct image){
            .kind = IMAGE_RGBA8, .width = a->width, .height = a->height, .channels = 3};
        if (!bytes_reserve(&picture->data, 4 * count, err))
            return false;
        picture->data.size = 4 * count;
    }

    uint64_t squares = 0, differing = 0;
    int32_t largest = 0;
    size_t largest_at = 0;
    for (size_t index = 0; index < count; index++) {
        struct pixel from_a = load_premultiplied(a, index), from_b = load_premultiplied(b, index);
        int32_t gap = 0;
        for (int i = 0; i < 4; i++) {
            int32_t step = abs(from_a.samples[i] - from_b.samples[i]);
            squares += (uint64_t)step * step;
            gap = step > gap ? step : gap;
        }
        differing += gap != 0;
        if (gap > largest) {
            largest = gap;
            largest_at = index;
        }
        if (picture)
            paint(picture->data.data + 4 * index, &from_a, gap);
    }

    double samples = (double)count * (double)max_u64(a->channels, b->channels);
    *difference = (struct image_difference){
        .psnr = squares == 0 ? INFINITY : 10 * log10(samples * FULL * FULL / (double)squares),
        .largest = (double)largest / LEVEL,
        .largest_x = (uint32_t)(largest_at % a->width),
        .largest_y = (uint32_t)(largest_at / a->width),
        .differing_pixels = differing,
    };
    return true;
}
