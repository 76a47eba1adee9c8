/* The plane that catches shadows, in the lighting space. */
#ifndef LAYOUT_GROUND_H
#define LAYOUT_GROUND_H

#include "shaders/layout/shared.h"

/* The map's shadow is worked out on a square lattice that is densest under the subject. A point at
 * s, from -1 to 1, lies `spread` x s / (1 - GROUND_WARP |s|) from the centre. */
#define GROUND_SIDE 192
#define GROUND_POINTS (GROUND_SIDE * GROUND_SIDE)
#define GROUND_WARP 0.94

struct ground {
    GPU_PTR(Floats) map_shadow; /* LAYER_GROUND_SKY */
    GPU_VEC3 centre;
    GPU_VEC3 up;
    float spread;
    float opacity;
};
GPU_SIZE(ground, 40)

#endif
