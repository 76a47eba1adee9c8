/* How a blended value becomes an output pixel. */
#ifndef LAYOUT_DISPLAY_H
#define LAYOUT_DISPLAY_H

#include "shaders/layout/choices.h"
#include "shaders/layout/shared.h"

/* What the blended values are. */
#define VALUES_RADIANCE 0 /* linear, and due an exposure and a tone curve */
#define VALUES_LINEAR 1   /* only due the sRGB curve */
#define VALUES_ENCODED 2  /* shown as they are */

struct display {
    GPU_VEC3 backdrop;        /* what shows through, display-encoded */
    GPU_VEC3 linear_backdrop; /* the same in linear light */
    float gain;               /* of the exposure */
    uint32_t values;          /* VALUES_* */
    uint32_t tonemap;         /* TONEMAP_* */
    uint32_t background;      /* BACKGROUND_* */
};
GPU_SIZE(display, 40)

#endif
