/* Takes a map's colours from the primaries that its file states to those of sRGB. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* All zeros stands for sRGB. */
struct primaries {
    bool differ;
    float to_srgb[3][3];
};

/* From x and y of red, green, blue and white. Values that describe no colour space, such as the
 * zeros of many writers, stand for sRGB. */
struct primaries primaries_of(const double xy[8]);

/* As rgbe_encode(), in sRGB's primaries. */
uint32_t primaries_encode(const struct primaries *primaries, const float rgb[3]);
