// What RFC 1950, RFC 1951 and PNG fix, and the arguments that all four passes share.
#include "shaders/layout/deflate.h"
#include "shaders/stream/code.glsl"

PASS_ARGS(deflate_args);

const uint PAETH_FILTER = 4;
const uint END_SYMBOL = 256;
const uint LONGEST_CODE = 15;
const uint SHORTEST_MATCH = 3;
const uint LONGEST_MATCH = 258;
const uint ADLER_MODULUS = 65521;

uint match_extra_bits(uint length)
{
    return length == LONGEST_MATCH ? 0 : uint(findMSB((length - SHORTEST_MATCH) | 4)) - 2;
}

uint match_symbol(uint length)
{
    uint extra = match_extra_bits(length);
    return length == LONGEST_MATCH ? 285 : 257 + 4 * extra + ((length - SHORTEST_MATCH) >> extra);
}
