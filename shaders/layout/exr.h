/* The chunks of an OpenEXR file with no compression. Each is a row: its number, the size of the
 * rest, and then each channel's floats, in the order A, B, G, R. */
#ifndef LAYOUT_EXR_H
#define LAYOUT_EXR_H

#include "shaders/layout/shared.h"

#define EXR_ROW_PREFIX_WORDS 2
#define EXR_GROUP_WORDS 256

struct exr_args {
    GPU_PTR(Words) pixels;
    GPU_PTR(Words) output_words;
    uint32_t width, channels;
    uint32_t word_count;
    uint32_t first_word; /* of this dispatch */
};
GPU_SIZE(exr_args, 32)

#endif
