/* Passes in which each word of a file pulls in its own value, so that host memory gets only whole
 * cache lines. */
#ifndef LAYOUT_WORDS_H
#define LAYOUT_WORDS_H

#include "shaders/layout/shared.h"

#define GROUP_WORDS 256

/* The array pass's VARIANT is this, or else how many bytes of each pixel it keeps. */
#define ARRAY_OF_HALVES 0

struct words_args {
    GPU_PTR(Words) pixels;
    GPU_PTR(Words) output_words;
    uint32_t width, channels;
    uint32_t sample_count;
    uint32_t word_count;
    uint32_t first_word; /* of this dispatch */
    uint32_t padding;
};
GPU_SIZE(words_args, 40)

#endif
