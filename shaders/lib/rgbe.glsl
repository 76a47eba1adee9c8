// A colour in one word: three bytes and the exponent that they share.
#ifndef LIB_RGBE
#define LIB_RGBE

#include "shaders/layout/environment.h"

vec3 rgbe_decode(uint word)
{
    uint exponent = clamp(word >> 24, RGBE_BIAS - 126, RGBE_EXPONENT_LIMIT);
    return vec3(uvec3(word, word >> 8, word >> 16) & 0xff) * uintBitsToFloat(exponent + 127 - RGBE_BIAS << 23);
}

uint rgbe_encode(vec3 color)
{
    color = clamp(color, 0.0, exp2(float(RGBE_EXPONENT_LIMIT - RGBE_BIAS + 7)));
    // The margin keeps the largest byte from rounding up to 256.
    uint power = floatBitsToUint(max(max(color.r, color.g), max(color.b, 1e-30)) * (256.0 / 255.0)) >> 23;
    uvec3 bytes = uvec3(color * uintBitsToFloat(261 - power << 23) + 0.5);
    return bytes.r | bytes.g << 8 | bytes.b << 16 | power + RGBE_BIAS - 134 << 24;
}

float luminance(vec3 rgb)
{
    return dot(rgb, vec3(0.2126, 0.7152, 0.0722));
}

#endif
