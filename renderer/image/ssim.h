/* Structural similarity (Wang et al. 2004), with their Gaussian window and constants. */
#pragma once

#include "renderer/image/image.h"

enum { SSIM_WINDOW = 11 };

/* The mean over red, green and blue, and over every window that lies wholly in the picture; NaN
 * where there is none. The pictures are of one size, and as image_pixel() takes them. */
bool image_ssim(const struct image *a, const struct image *b, double *ssim, struct error *err);
