// Writes each span's bits in its own slot, and finds where in the section they go.
#include "shaders/lib/scan.glsl"

uint span;
uint pending = 0; // the bits of the slot's unfinished word
uint written = 0; // bits

// Together they must be under 32 bits.
void put(uint first_code, uint second_code)
{
    uint bits = code_bits(first_code) | code_bits(second_code) << code_size(first_code);
    uint size = code_size(first_code) + code_size(second_code);
    uint filled = written % 32;
    pending |= bits << filled;
    if (filled + size >= 32) {
        args.stream.slots.at[slot_word(span, written / 32)] = pending;
        pending = bits >> (32 - filled);
    }
    written += size;
}

void begin_span()
{
    span = own_section() * SECTION_SPANS + thread_index();
}

// Holds a barrier.
void end_span()
{
    if (written % 32 != 0)
        args.stream.slots.at[slot_word(span, written / 32)] = pending;

    uint total;
    args.stream.extents.at[span] = make_extent(workgroup_sum_before(written, total), written);
    if (thread_index() == 0)
        args.stream.section_bits.at[own_section()] = total;
}
