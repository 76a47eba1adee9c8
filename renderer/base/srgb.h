#pragma once

#include <math.h>
#include <stdint.h>

struct srgb8 {
    uint8_t rgb[3];
};

/* From a display value between 0 and 1 to linear light. */
static inline float srgb_decode(float value)
{
    return value < 0.04045F ? value / 12.92F : powf((value + 0.055F) / 1.055F, 2.4F);
}

static inline float srgb_encode(float value)
{
    return value < 0.0031308F ? value * 12.92F : 1.055F * powf(value, 1 / 2.4F) - 0.055F;
}

static inline float luminance(const float linear_rgb[3])
{
    return 0.2126F * linear_rgb[0] + 0.7152F * linear_rgb[1] + 0.0722F * linear_rgb[2];
}
