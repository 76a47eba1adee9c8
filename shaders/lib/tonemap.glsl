// Tone curves, from linear light to linear display values, both with sRGB primaries.
#ifndef LIB_TONEMAP
#define LIB_TONEMAP

#include "shaders/layout/choices.h"

vec3 tonemap_reinhard(vec3 c)
{
    return c / (1.0 + c);
}

// Khronos PBR Neutral: keeps base colours as they are, and whitens only what is too bright.
vec3 tonemap_neutral(vec3 c)
{
    const float knee = 0.76, desaturation = 0.15;
    float low = min(min(c.r, c.g), c.b);
    c -= low < 0.08 ? low - 6.25 * low * low : 0.04;
    float peak = max(max(max(c.r, c.g), c.b), knee);
    float compressed = 1.0 - (1.0 - knee) * (1.0 - knee) / (peak + 1.0 - 2.0 * knee);
    return mix(vec3(compressed), c * (compressed / peak),
               1.0 / (desaturation * (peak - compressed) + 1.0));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its sigmoid.
vec3 tonemap_agx(vec3 c)
{
    const mat3 inset = mat3(0.84247906, 0.04232824, 0.04237565, 0.07843360, 0.87846864, 0.07843360,
                            0.07922375, 0.07916613, 0.87914297);
    const mat3 outset = mat3(1.19687901, -0.05289685, -0.05297164, -0.09802088, 1.15190313,
                             -0.09804345, -0.09902974, -0.09896118, 1.15107367);
    const float darkest = -12.47393, stops = 16.5;
    vec3 x = clamp((log2(max(inset * c, 1e-10)) - darkest) / stops, 0.0, 1.0);
    vec3 curve = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x;
    return pow(max(outset * (curve - 0.00232), 1e-10), vec3(2.2));
}

// Stephen Hill's fit of the ACES reference rendering and sRGB output transforms.
vec3 tonemap_aces(vec3 c)
{
    const mat3 to_aces = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383, 0.04823,
                              0.01566, 0.83777);
    const mat3 from_aces = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276, -0.07367,
                                -0.00605, 1.07602);
    c = to_aces * c;
    return from_aces *
           ((c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.432951) + 0.238081));
}

vec3 tonemap(uint curve, vec3 c)
{
    c = clamp(c, 0.0, 1e12); // the curves square it
    if (curve == TONEMAP_REINHARD)
        return tonemap_reinhard(c);
    if (curve == TONEMAP_NEUTRAL)
        c = tonemap_neutral(c);
    if (curve == TONEMAP_AGX)
        c = tonemap_agx(c);
    if (curve == TONEMAP_ACES)
        c = tonemap_aces(c);
    return clamp(c, 0.0, 1.0);
}

#endif
