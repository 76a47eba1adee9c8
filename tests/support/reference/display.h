/* From blended samples to the pixels of a file. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/image/image.h"
#include "renderer/plan/frame.h"

struct reference_pixel {
    struct v3 color; /* times coverage; a mode with one number has it in x */
    double coverage;
};

struct image reference_display(const struct reference_pixel *pixels,
                               const struct frame_params *params);
