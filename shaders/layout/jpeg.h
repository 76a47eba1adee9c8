/* Baseline JPEG (ITU-T T.81). A span is one 8x8 block, in the order of the scan. A unit is the
 * blocks of one part of the picture: one or four of luma, then Cb and Cr. */
#ifndef LAYOUT_JPEG_H
#define LAYOUT_JPEG_H

#include "shaders/layout/stream.h"

/* A block's plan has a bit for each AC coefficient that is not zero, in zigzag order:64 | its DC.
 * A slot first holds the block's 16-bit coefficients, at the end, and then its bits, from the
 * start. At 26 bits each they never overtake a coefficient that is still to be read. */
#define JPEG_SLOT_WORDS 52
#define JPEG_FIRST_COEFFICIENT 20

#define JPEG_GROUP_BLOCKS 32 /* of the transform; a section has a whole number of groups */

/* For luma, then chroma: a code for each AC symbol, then for each size of a DC difference. */
#define JPEG_DC_CODES 256
#define JPEG_CODES 272

/* The output, in words: the stream's size in bits, then on the next 128-byte line the stream. */
#define JPEG_OUTPUT_BODY 32

/* Bits of VARIANT. */
#define JPEG_SUBSAMPLED 1   /* 4:2:0, else 4:4:4 */
#define JPEG_ROWS_ALIGNED 2 /* transform: each row starts on 16 bytes */

struct jpeg_transform_args {
    GPU_STRUCT(bit_stream) stream;
    GPU_PTR(Words) pixels;
    uint32_t width, height;
    uint32_t row_units;
    uint32_t first_block; /* of this dispatch */
    uint32_t zigzag[64];  /* each coefficient's place in its block */
    float factors[2][64]; /* for luma and chroma, in that order: 1 over the quantiser's step */
};
GPU_SIZE(jpeg_transform_args, 840)

struct jpeg_args {
    GPU_STRUCT(bit_stream) stream;
    GPU_PTR(Words) output_words;
    uint32_t codes[2 * JPEG_CODES]; /* only packing is given these */
};
GPU_SIZE(jpeg_args, 56 + 8 * JPEG_CODES)

#endif
