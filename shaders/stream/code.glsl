// Codes, as shaders/layout/stream.h has them.

uint make_code(uint bits, uint count)
{
    return bits | count << CODE_SIZE_SHIFT;
}

uint code_bits(uint code)
{
    return code & (1 << CODE_SIZE_SHIFT) - 1;
}

uint code_size(uint code)
{
    return code >> CODE_SIZE_SHIFT;
}
