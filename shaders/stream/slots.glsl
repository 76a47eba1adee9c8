// Where spans are kept. First declare `args.stream` and SLOT_WORDS.

uint own_section()
{
    return args.stream.first_section + gl_WorkGroupID.x;
}

uint slot_word(uint span, uint word)
{
    uint column = span % SLOT_INTERLEAVE;
    uint quad = word / 4 * SLOT_INTERLEAVE + column;
    return (span - column) * SLOT_WORDS + 4 * quad + word % 4;
}

// An entry of `extents`. A span has under 2^11 bits, and so a section under 2^19.
uint make_extent(uint start, uint size)
{
    return start << 11 | size;
}

uint extent_start(uint extent)
{
    return extent >> 11;
}

uint extent_size(uint extent)
{
    return extent & 0x7ff;
}
