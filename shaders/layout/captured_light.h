/* The light under which a capture was photographed, fitted to its splats. Light is given as
 * irradiance over pi, so a captured colour is the base colour times it. Vectors are in the grid. */
#ifndef LAYOUT_CAPTURED_LIGHT_H
#define LAYOUT_CAPTURED_LIGHT_H

#include "shaders/layout/shadow_map.h"

#define SKY_HARMONICS 9
/* A base colour is no brighter than this, however little light is thought to have reached it. */
#define GREATEST_ALBEDO 1.0
/* The range of estimated roughness. */
#define GLOSSY_ROUGHNESS 0.4
#define MATTE_ROUGHNESS 0.65

struct captured_light {
    GPU_STRUCT(shadow_map) shadow; /* of the sun; its size is 0 where there is none */
    /* For each patch, as RGBE: the light bounced to it, and its base colour | as halves: the share
     * of the sky that reaches it, and its roughness | as RGBE: all of its light. */
    GPU_PTR(Words4) patches;
    GPU_VEC3 sun_direction;
    GPU_VEC3 sun;             /* on a surface that faces it */
    GPU_VEC3 tint;            /* of the sky and the fill */
    float fill;               /* reaches everywhere, and stands for what the fit cannot explain */
    float sky[SKY_HARMONICS]; /* on an open surface, over the terms of sky_terms() */
    float strength;           /* how much of it is taken out, from 0 to 1 */
};
GPU_SIZE(captured_light, 168)

#endif
