#version 460
#extension GL_GOOGLE_include_directive : require
// Narrows floats to halves, or 8-bit pixels to the channels that an array has.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/words.h"

layout(local_size_x = GROUP_WORDS) in;
PASS_ARGS(words_args);

const bool HALVES = VARIANT == ARRAY_OF_HALVES;
const uint CHANNELS = HALVES ? 1 : VARIANT;
const uint SAMPLE_BITS = HALVES ? 16 : 8;

// As numpy converts: to the nearest, ties to even, and to infinity past the largest. packHalf2x16
// leaves its rounding open.
uint half_of(uint bits)
{
    const uint LEAST_NORMAL = 113; // a float's exponent
    uint size = bits & 0x7fffffff, exponent = min(size >> 23, LEAST_NORMAL);
    uint unrounded = size - (exponent << 23) + (1 << 23);
    uint shift = min(13 + LEAST_NORMAL - exponent, 25);
    uint rounded = unrounded + (1 << shift - 1) - 1 + (unrounded >> shift & 1) >> shift;
    return bits >> 16 & 0x8000 | (size > 0x7f800000 ? 0x7e00 : min(rounded, 0x7c00));
}

uint narrowed(uint index)
{
    uint word = args.pixels.at[index / CHANNELS];
    return HALVES ? half_of(word) : word >> 8 * (index % CHANNELS) & 255;
}

void main()
{
    uint word = args.first_word + gl_GlobalInvocationID.x;
    if (word >= args.word_count)
        return;
    uint bits = 0;
    [[unroll]] for (uint i = 0; i < 32 / SAMPLE_BITS; i++)
        bits |= narrowed(min(word * (32 / SAMPLE_BITS) + i, args.sample_count - 1)) << SAMPLE_BITS * i;
    args.output_words.at[word] = bits;
}
