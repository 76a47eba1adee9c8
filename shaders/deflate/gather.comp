#version 460
#extension GL_GOOGLE_include_directive : require
// Joins the slots into the stream. Each word of it pulls in its own bits, so that host memory gets
// only whole, consecutive words. A word belongs to the section in which it starts.
#include "shaders/lib/prelude.glsl"
#include "shaders/deflate/span.glsl"

const uint LINE_WORDS = 32;

shared uint bits_before_section;

// The section's span that holds its bit `bit`.
uint find_span(uint bit)
{
    uint span = gl_WorkGroupID.x * DEFLATE_SECTION_SPANS;
    [[unroll]] for (uint step = DEFLATE_SECTION_SPANS / 2; step > 0; step /= 2)
        span += extent_start(args.extents.at[span + step]) <= bit ? step : 0;
    return span;
}

uint word_from(uint bit)
{
    uint span = find_span(bit);
    uint offset = bit - extent_start(args.extents.at[span]);
    uint word = 0, filled = 0;
    // Spans inside a run are empty, but never more than five in a row.
    do {
        uint left = extent_size(args.extents.at[span]) - offset;
        uint taken = min(left, 32 - max(filled, offset % 32));
        if (taken != 0) {
            uint bits = args.slots.at[slot_word(span, offset / 32)] >> offset % 32;
            word |= (bits & ~0u >> (32 - taken)) << filled;
        }
        filled += taken;
        span += uint(taken == left);
        offset = taken == left ? 0 : offset + taken;
    } while (filled < 32 && span < args.span_count);
    return word;
}

uint adler32()
{
    uint sum = (1 + args.counts.at[DEFLATE_BYTE_SUM]) % ADLER_MODULUS;
    uint weighted = (args.filtered_size + args.counts.at[DEFLATE_WEIGHTED_SUM]) % ADLER_MODULUS;
    return weighted << 16 | sum;
}

void write_preface(uint word, uint body_bits)
{
    uint summary = word == DEFLATE_OUTPUT_BITS ? body_bits : adler32();
    bool in_header = word >= DEFLATE_OUTPUT_HEADER;
    args.output_words.at[word] = in_header ? args.header.at[word - DEFLATE_OUTPUT_HEADER] : summary;
}

void main()
{
    uint section = gl_WorkGroupID.x, local = gl_LocalInvocationIndex;
    if (local == 0)
        bits_before_section = 0;
    uint bits = 0;
    for (uint i = local; i < section; i += DEFLATE_SECTION_SPANS)
        bits += args.section_bits.at[i];
    bits = subgroupAdd(bits);
    barrier();
    if (subgroupElect())
        atomicAdd(bits_before_section, bits);
    barrier();

    uint start = bits_before_section, end = start + args.section_bits.at[section];
    uint first_word = (start + 31) / 32, end_word = (end + 31) / 32;
    uint first_line = first_word - first_word % LINE_WORDS;
    for (uint word = first_line + local; word < end_word; word += DEFLATE_SECTION_SPANS) {
        if (word >= first_word)
            args.output_words.at[DEFLATE_OUTPUT_BODY + word] = word_from(32 * word - start);
    }

    if (section + 1 == gl_NumWorkGroups.x && local < DEFLATE_OUTPUT_BODY)
        write_preface(local, end);
}
