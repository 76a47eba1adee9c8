// Joins the slots into the stream. Each word of it pulls in its own bits, so that host memory gets
// only whole, consecutive words. A word belongs to the section in which it starts.

const uint LINE_WORDS = 32;

shared uint bits_before_section, body_bits;

// The section's span that holds its bit `bit`.
uint find_span(uint bit)
{
    uint span = own_section() * SECTION_SPANS;
    [[unroll]] for (uint step = SECTION_SPANS / 2; step > 0; step /= 2)
        span += extent_start(args.stream.extents.at[span + step]) <= bit ? step : 0;
    return span;
}

uint word_from(uint bit)
{
    uint span = find_span(bit);
    uint offset = bit - extent_start(args.stream.extents.at[span]);
    uint word = 0, filled = 0;
    // Only a PNG has empty spans, inside a run, but never more than two in a row.
    do {
        uint left = extent_size(args.stream.extents.at[span]) - offset;
        uint taken = min(left, 32 - max(filled, offset % 32));
        if (taken != 0) {
            uint bits = args.stream.slots.at[slot_word(span, offset / 32)] >> offset % 32;
            word |= (bits & ~0u >> (32 - taken)) << filled;
        }
        filled += taken;
        span += uint(taken == left);
        offset = taken == left ? 0 : offset + taken;
    } while (filled < 32 && span < args.stream.span_count);
    return word;
}

// Sets the two shared words above. Holds barriers.
void sum_sections()
{
    if (gl_LocalInvocationIndex == 0)
        bits_before_section = body_bits = 0;
    uvec2 bits = uvec2(0);
    for (uint i = gl_LocalInvocationIndex; i < args.stream.section_count; i += SECTION_SPANS)
        bits += args.stream.section_bits.at[i] * uvec2(i < own_section(), 1);
    bits = subgroupAdd(bits);
    barrier();
    if (subgroupElect()) {
        atomicAdd(bits_before_section, bits.x);
        atomicAdd(body_bits, bits.y);
    }
    barrier();
}
