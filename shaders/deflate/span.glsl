// A span of a row: where it is kept, and how it becomes literals and matches.
#include "shaders/deflate/format.glsl"

layout(local_size_x = SECTION_SPANS) in;

const uint CHANNELS = 3 + (VARIANT & DEFLATE_WITH_ALPHA);
const uint CHANNEL_MASK = 0xffffffffu >> (32 - 8 * CHANNELS);
const uint SLOT_WORDS = CHANNELS * DEFLATE_SLOT_WORDS_PER_CHANNEL;
const uint FIRST_RESIDUAL = SLOT_WORDS - DEFLATE_SPAN_PIXELS;

#include "shaders/stream/slots.glsl"

// A run repeats the byte before it. It is found in whole pixels, and then takes in what bytes it can
// of the pixel on either side. Bit i of a mask stands for pixel i; lengths are in bytes.
struct span_plan {
    uint literals;    // pixels that have any
    uint cut_at_head; // of those, the ones whose first byte is in a run
    uint cut_at_tail; // and those that a run follows
    uint carried;     // of a run, which earlier spans have left to be coded
    uint opening;     // a match that comes first, so that the rest of that run fits in one
    uint closing;     // a match that comes last, where no later span could code it
};

const uint LENGTH_BITS = 9;

uvec4 pack_plan(span_plan plan)
{
    uint lengths = plan.carried | (plan.opening | plan.closing << LENGTH_BITS) << LENGTH_BITS;
    return uvec4(plan.literals, plan.cut_at_head, plan.cut_at_tail, lengths);
}

span_plan unpack_plan(uvec4 words)
{
    uvec3 lengths = words.www >> LENGTH_BITS * uvec3(0, 1, 2) & (1 << LENGTH_BITS) - 1;
    return span_plan(words.x, words.y, words.z, lengths.x, lengths.y, lengths.z);
}

uint load_residual(uint span, uint pixel)
{
    return args.stream.slots.at[slot_word(span, FIRST_RESIDUAL + pixel % DEFLATE_SPAN_PIXELS)];
}

// The first of a pixel's bytes that is a literal, and the one after the last.
uvec2 literal_bytes(uint residual, bool cut_at_head, bool cut_at_tail)
{
    uint changes = (residual ^ residual << 8) & CHANNEL_MASK & ~255u;
    return uvec2(cut_at_head ? findLSB(changes) / 8 : 0,
                 cut_at_tail ? uint(findMSB(changes | 1)) / 8 + 1 : CHANNELS);
}

uvec2 literal_bytes(uint residual, span_plan plan, uint pixel)
{
    return literal_bytes(residual, (plan.cut_at_head >> pixel & 1) != 0,
                         (plan.cut_at_tail >> pixel & 1) != 0);
}
