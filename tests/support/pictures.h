/* Looks at frames, and compares them. Every function asserts. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/image/image.h"

/* A channel as it is stored: a level, or a float. */
double picture_at(const struct image *image, uint32_t x, uint32_t y, unsigned channel);
/* Of `mode=normals` as floats, at unit length. */
struct v3 picture_normal_at(const struct image *image, uint32_t x, uint32_t y);
/* For floats, the peak is the largest value of `expected`. Infinite for equal pictures. */
double picture_psnr(const struct image *found, const struct image *expected);
bool pictures_are_equal(const struct image *a, const struct image *b);
/* Whether every pixel is the same. Two such pictures prove little by matching. */
bool picture_is_flat(const struct image *image);

/* Expects that `expected` shows something and that `found` is at least this close to it. Where it
 * is not, both are saved in $RELIGHTD_TEST_PICTURES, if that names a folder. */
void expect_picture(const struct image *found, const struct image *expected, double least_psnr,
                    const char *what);
