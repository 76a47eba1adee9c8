/* One pixel of an IMAGE_RGBA8 or IMAGE_RGBA16, in the same units for both. */
#pragma once

#include "renderer/image/image.h"

/* Samples are in 16 bits, where an 8-bit level is exactly this. */
enum { PIXEL_LEVEL = 257, PIXEL_FULL = UINT16_MAX };

struct pixel {
    int32_t samples[4];
};

/* Its colour is multiplied by its alpha. */
static inline struct pixel image_pixel(const struct image *image, size_t index)
{
    struct pixel pixel;
    for (int i = 0; i < 4; i++) {
        size_t at = 4 * index + i;
        pixel.samples[i] = image->kind == IMAGE_RGBA16 ? ((const uint16_t *)image->data.data)[at]
                                                       : image->data.data[at] * PIXEL_LEVEL;
    }
    if (image->channels == 3)
        pixel.samples[3] = PIXEL_FULL;
    for (int i = 0; i < 3 && pixel.samples[3] != PIXEL_FULL; i++)
        pixel.samples[i] =
            (int32_t)(((int64_t)pixel.samples[i] * pixel.samples[3] + PIXEL_FULL / 2) / PIXEL_FULL);
    return pixel;
}
