/* The light under which a capture was photographed, fitted to its splats. Light is given as
 * irradiance over pi, so a captured colour is the base colour times it. Vectors are in the grid. */
#ifndef LAYOUT_CAPTURED_LIGHT_H
#define LAYOUT_CAPTURED_LIGHT_H

#include "shaders/layout/shared.h"

#define SKY_HARMONICS 9
/* A base colour is no brighter than this, however little light is thought to have reached it. */
#define GREATEST_ALBEDO 1.0
/* The range of estimated roughness. */
#define GLOSSY_ROUGHNESS 0.3
#define MATTE_ROUGHNESS 0.65

struct captured_light {
    /* For each patch: the light bounced to it | the base colour round it | its shares | all of its
     * light. Colours are RGBE. The shares are bytes: of the sky that reaches it, its roughness, of
     * the sun that reaches it, and how near it is to a sharp edge of the sun's shadow. */
    GPU_PTR(Words4) patches;
    GPU_VEC3 sun_direction;
    GPU_VEC3 sun;             /* on a surface that faces it */
    GPU_VEC3 tint;            /* of the sky and the fill */
    float fill;               /* reaches everywhere, and stands for what the fit cannot explain */
    float sky[SKY_HARMONICS]; /* on an open surface, over the terms of captured_sky() */
    float strength;           /* how much of it is taken out, from 0 to 1 */
};
GPU_SIZE(captured_light, 88)

#endif
