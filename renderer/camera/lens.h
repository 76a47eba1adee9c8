/* The kinds of lens, and their formulas on the host. */
#pragma once

#include <stdbool.h>

#include "shaders/layout/lens.h"

#define DISTORTION_VALUE_LIMIT 1e6

struct lens {
    int kind; /* LENS_* */
    /* k1, k2, p1, p2, k3 to k6 for LENS_OPENCV, and k1 to k4 for LENS_FISHEYE; else zeros. */
    double distortion[DISTORTION_LIMIT];
};

/* Indexed by kind, and ends with NULL. */
extern const char *const lens_names[];

/* How many coefficients this kind takes. */
unsigned lens_distortion_count(int kind);
bool lens_is_distorted(const struct lens *lens);

/* Whether its focal length is pixels a radian, and its depth the distance from the eye. */
bool lens_measures_angles(int kind);

/* For `size` pixels across the field of view, distortion aside. */
double lens_focal_from_fov(int kind, double fov, double size);
double lens_fov_from_focal(int kind, double focal, double size);

/* For shaders. `corner` is the distance from the principal point to the picture's farthest corner,
 * in focal lengths. */
struct lens_model lens_describe(const struct lens *lens, double corner);
