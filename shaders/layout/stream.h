/* How the encoders make one stream of bits side by side. An invocation codes one span into a slot
 * of its own, and a workgroup a section of consecutive spans; then the slots are gathered. Bits
 * fill a word from its lowest. */
#ifndef LAYOUT_STREAM_H
#define LAYOUT_STREAM_H

#include "shaders/layout/shared.h"

#define SECTION_SPANS 256
/* This many slots are interleaved, four words at a time, so that neighbours share cache lines. */
#define SLOT_INTERLEAVE 32
/* A code has its bits, in the order that they are written, below their count. */
#define CODE_SIZE_SHIFT 24

struct bit_stream {
    GPU_PTR(Words) slots;
    GPU_PTR(Words4) plans;  /* a span: what the encoder's first pass tells its packing */
    GPU_PTR(Words) extents; /* a span: its first bit within the section, and its bit count */
    GPU_PTR(Words) section_bits;
    uint32_t span_count;
    uint32_t section_count;
    uint32_t first_section; /* of this dispatch */
    uint32_t padding;
};
GPU_SIZE(bit_stream, 48)

#endif
