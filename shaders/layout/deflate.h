/* The PNG encoder's memory. A row is cut into spans of pixels. A pixel of 16-bit channels counts as
 * two, each of half its bytes. */
#ifndef LAYOUT_DEFLATE_H
#define LAYOUT_DEFLATE_H

#include "shaders/layout/stream.h"

#define DEFLATE_SPAN_PIXELS 32 /* one bit each in a mask */

/* A span's slot first holds its filtered pixels, at the end, and then its bits, from the start.
 * At 15 bits a byte the bits never overtake a pixel that is still to be read. */
#define DEFLATE_SLOT_WORDS_PER_CHANNEL 16

/* `counts`: how often each literal and length symbol occurs, then the two sums of Adler-32. */
#define DEFLATE_SYMBOLS 286
#define DEFLATE_BYTE_SUM 286
#define DEFLATE_WEIGHTED_SUM 287
#define DEFLATE_COUNTS 288

/* `codes`: for each literal, then for each match length from 0 (nothing) to 258, then the end. */
#define DEFLATE_MATCH_CODES 256
#define DEFLATE_END_CODE 515
#define DEFLATE_CODES 516

/* `output`, in words. The coded spans start on a 128-byte line, for whole writes over the bus. */
#define DEFLATE_HEADER_WORDS 40
#define DEFLATE_OUTPUT_BITS 0 /* after the header */
#define DEFLATE_OUTPUT_ADLER 1
#define DEFLATE_OUTPUT_HEADER 24
#define DEFLATE_OUTPUT_BODY 64

/* Bits of VARIANT. */
#define DEFLATE_WITH_ALPHA 1
#define DEFLATE_ROWS_ALIGNED 2 /* each row starts on 16 bytes */
#define DEFLATE_16_BITS 4

/* A distance in words has a low digit of 8 bits and three of 7. */
#define DEFLATE_LOW_DIGITS 256
#define DEFLATE_HIGH_DIGITS 128
#define DEFLATE_HIGH_PLACES 3

/* For each digit in each place, the factor that carries a CRC that many words on. */
struct deflate_crc_steps {
    uint32_t low[DEFLATE_LOW_DIGITS];
    uint32_t high[DEFLATE_HIGH_PLACES][DEFLATE_HIGH_DIGITS];
};

struct deflate_args {
    GPU_STRUCT(bit_stream) stream;
    GPU_PTR(Words) pixels;
    GPU_PTR(Words) counts;
    GPU_PTR(Words) codes;
    GPU_PTR(Words) header;
    GPU_PTR(Words) output_words;
    GPU_PTR(Words) section_crcs; /* host memory: each one's share of the whole words' CRC */
    uint32_t width;
    uint32_t row_spans;
    uint32_t filtered_size; /* bytes, with each row's filter byte */
    uint32_t padding;
    GPU_STRUCT(deflate_crc_steps) crc_steps; /* only the last pass is given these */
};
GPU_SIZE(deflate_args, 2672)

#endif
