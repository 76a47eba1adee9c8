/* What a JPEG holds before its scan. Thread safe. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "renderer/base/error.h"

enum { JPEG_TABLE_COUNT = 2 /* for luma and for chroma */, JPEG_LONGEST_CODE = 16 };

struct jpeg_header {
    uint8_t bytes[1024];
    size_t size;
    /* These point into it. */
    const uint8_t *dimensions;
    const uint8_t *steps[JPEG_TABLE_COUNT]; /* of the quantiser: 64, in zigzag order */
    /* How many codes there are of each length, and then their symbols. */
    const uint8_t *dc_huffman[JPEG_TABLE_COUNT], *ac_huffman[JPEG_TABLE_COUNT];
};

/* `quality` is from 1 to 100. The result is kept for ever. */
const struct jpeg_header *jpeg_header_of(int quality, struct error *err);

/* Whether colour has half the resolution each way. */
static inline bool jpeg_is_subsampled(int quality)
{
    return quality < 90;
}
