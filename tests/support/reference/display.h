/* From blended samples to the pixels of a file. */
#pragma once

#include "renderer/frame/frame.h"
#include "renderer/frame/geometry.h"
#include "renderer/image/image.h"

struct reference_pixel {
    struct v3 color; /* times coverage; a mode with one number has it in x */
    double coverage;
};

struct image reference_display(const struct reference_pixel *pixels,
                               const struct frame_params *params);
