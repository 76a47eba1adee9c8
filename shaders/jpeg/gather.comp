#version 460
#extension GL_GOOGLE_include_directive : require
// Joins the slots into the scan, in host memory.
#include "shaders/lib/prelude.glsl"

#include "shaders/layout/jpeg.h"

layout(local_size_x = SECTION_SPANS) in;
PASS_ARGS(jpeg_args);

#include "shaders/jpeg/block.glsl"
#include "shaders/stream/gather.glsl"

// JPEG fills each byte from its highest bit.
uint with_bytes_mirrored(uint word)
{
    uint bits = bitfieldReverse(word);
    return bits >> 24 | bits >> 8 & 0xff00 | (bits & 0xff00) << 8 | bits << 24;
}

void main()
{
    sum_sections();
    uint start = bits_before_section, end = start + args.stream.section_bits.at[own_section()];
    uint first_word = (start + 31) / 32, end_word = (end + 31) / 32;
    if (own_section() == 0 && gl_LocalInvocationIndex == 0)
        args.output_words.at[0] = body_bits;
    uint own_first = first_word - first_word % LINE_WORDS + gl_LocalInvocationIndex;
    for (uint word = own_first; word < end_word; word += SECTION_SPANS)
        if (word >= first_word)
            args.output_words.at[JPEG_OUTPUT_BODY + word] = with_bytes_mirrored(word_from(32 * word - start));
}
