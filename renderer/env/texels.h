/* What the readers of maps share. A texel is Radiance's RGBE: from the low byte up, three
 * mantissas and an exponent, worth mantissa x 2^(exponent - 136). */
#pragma once

#include <math.h>
#include <string.h>

#include "renderer/env/map.h"
#include "shaders/layout/environment.h"

/* Refuses a size past the limits, and the shapes of other projections. The texels start black. */
struct env_map *env_map_create(int64_t width, int64_t height, struct error *err);

/* The direction at (u, v), each from 0 to 1, in the map's own frame. */
static inline void env_direction(float u, float v, float direction[3])
{
    float turn = 2 * (float)M_PI * (u - 0.5F), radius = sinf((float)M_PI * v);
    direction[0] = radius * sinf(turn);
    direction[1] = cosf((float)M_PI * v);
    direction[2] = -radius * cosf(turn);
}

static inline float power_of_two(int exponent)
{
    uint32_t bits = (uint32_t)(exponent + 127) << 23;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline void rgbe_decode(uint32_t texel, float rgb[3])
{
    int exponent = (int)(texel >> 24);
    exponent = exponent < RGBE_EXPONENT_LIMIT ? exponent : RGBE_EXPONENT_LIMIT;
    float unit = exponent > 9 ? power_of_two(exponent - RGBE_BIAS) : 0;
    for (int i = 0; i < 3; i++)
        rgb[i] = (float)(texel >> 8 * i & 0xff) * unit;
}

/* NaN and negatives become 0. Infinity, which is how half floats store a sun that they cannot
 * hold, becomes the largest half. */
static inline float radiance_clean(float value)
{
    return value > 1e30F ? 65504 : value > 0 ? value : 0;
}

/* Cleans, and rounds to nearest. */
static inline uint32_t rgbe_encode(const float rgb[3])
{
    float clean[3], largest = 1e-30F;
    for (int i = 0; i < 3; i++) {
        clean[i] = radiance_clean(rgb[i]);
        largest = clean[i] > largest ? clean[i] : largest;
    }
    uint32_t bits = 0;
    memcpy(&bits, &largest, sizeof bits);
    /* The sum carries into the exponent just where a mantissa would round up to 256. */
    int exponent = (int)((bits + 0x8000) >> 23) + 2;
    float per_unit = power_of_two(RGBE_BIAS - exponent);
    uint32_t texel = (uint32_t)exponent << 24;
    for (int i = 0; i < 3; i++)
        texel |= (uint32_t)(clean[i] * per_unit + 0.5F) << 8 * i;
    return texel;
}
