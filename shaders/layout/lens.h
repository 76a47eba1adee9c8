/* How a camera takes the world to its picture. docs/cameras.md has the formulas. */
#ifndef LAYOUT_LENS_H
#define LAYOUT_LENS_H

#include "shaders/layout/shared.h"

#define LENS_PINHOLE 0
#define LENS_OPENCV 1
#define LENS_FISHEYE 2
#define LENS_EQUIRECT 3
#define LENS_ORTHOGRAPHIC 4

#define DISTORTION_LIMIT 8

/* Distortion acts on a plane: that of slopes for LENS_OPENCV, and of angles from the axis for
 * LENS_FISHEYE. Its radial factor is a ratio of polynomials in the squared radius. */
struct lens_model {
    uint32_t kind;
    float numerator[4], denominator[3]; /* the coefficients after the constant 1 */
    GPU_VEC2 tangential;
    /* Polynomials fold back, so beyond this radius the plane is only scaled, as it is here. */
    float limit;
    float greatest_shrink; /* 1 over the least radial factor up to there, and at least 1 */
};
GPU_SIZE(lens_model, 48)

/* What takes a pixel of the output to the world, for any lens. */
struct camera_model {
    GPU_MAT3 world_from_view;
    GPU_VEC2 focal, principal;
    GPU_STRUCT(lens_model) lens;
    uint32_t padding;
};
GPU_SIZE(camera_model, 104)

#endif
