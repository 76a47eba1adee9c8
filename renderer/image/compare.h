/* How far apart two pictures are. */
#pragma once

#include "renderer/image/image.h"

/* Over red, green and blue, and alpha if either picture has it. Colour counts by its alpha, so
 * what lies under a transparent pixel does not matter. */
struct image_difference {
    double psnr;    /* dB; infinite for equal pictures */
    double largest; /* in 8-bit levels, with a fraction for 16-bit pictures */
    uint32_t largest_x, largest_y;
    uint64_t differing_pixels;
};

/* Each is IMAGE_RGBA8 or IMAGE_RGBA16. Unequal sizes are ERROR_INVALID. Unless `picture` is NULL,
 * it gets an IMAGE_RGBA8 that shows differences in colour over a dim copy of `a`; image_encode
 * writes that as a PNG with `compression` set to COMPRESSION_SMALL. */
bool image_compare(const struct image *a, const struct image *b,
                   struct image_difference *difference, struct image *picture, struct error *err);

/* Makes such a picture opaque. It blends the stored values, as the trainers do. */
void image_lay_over(struct image *image, const uint8_t background[3]);
