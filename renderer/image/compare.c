#include "renderer/image/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/image/pixel.h"

/* Equal pixels are a dim grey. Others run from blue, at one level or less, through red at 16
 * levels to yellow at 255: on a scale of doublings, since most differences are small. */
static void paint(uint8_t *to, const struct pixel *original, int32_t gap)
{
    if (gap == 0) {
        const int32_t *rgb = original->samples;
        memset(to, (rgb[0] + 2 * rgb[1] + rgb[2]) / (16 * PIXEL_LEVEL), 3);
    } else {
        float heat = fmaxf(0, log2f((float)gap / PIXEL_LEVEL) / 4);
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
        struct pixel from_a = image_pixel(a, index), from_b = image_pixel(b, index);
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
        .psnr = squares == 0 ? INFINITY
                             : 10 * log10(samples * PIXEL_FULL * PIXEL_FULL / (double)squares),
        .largest = (double)largest / PIXEL_LEVEL,
        .largest_x = (uint32_t)(largest_at % a->width),
        .largest_y = (uint32_t)(largest_at / a->width),
        .differing_pixels = differing,
    };
    return true;
}

void image_lay_over(struct image *image, const uint8_t background[3])
{
    size_t count = image->channels == 4 ? (size_t)image->width * image->height : 0;
    for (size_t index = 0; index < count; index++) {
        struct pixel pixel = image_pixel(image, index);
        int32_t clear = PIXEL_FULL - pixel.samples[3];
        for (int i = 0; i < 3; i++) {
            int32_t sample = pixel.samples[i] + clear * background[i] / UINT8_MAX;
            if (image->kind == IMAGE_RGBA16)
                ((uint16_t *)image->data.data)[4 * index + i] = (uint16_t)sample;
            else
                image->data.data[4 * index + i] = (sample + PIXEL_LEVEL / 2) / PIXEL_LEVEL;
        }
    }
    image->channels = 3;
}
