// An estimated normal points out of the curve of its surface. Its `overhang` says how far past an
// outline that can be trusted, as a sine: none on a flat surface, which has no outside.
#ifndef LIB_ESTIMATED_NORMAL
#define LIB_ESTIMATED_NORMAL

#include "shaders/lib/octahedral.glsl"

const float OVERHANG_STEP = 0.05;

// The overhang takes the two lowest bits of each half of a packed direction.
uint pack_estimated_normal(vec3 normal, float overhang)
{
    uint code = uint(clamp(overhang / OVERHANG_STEP + 0.5, 0.0, 15.0));
    return pack_direction(normal) & ~0x30003u | code & 3 | code >> 2 << 16;
}

vec3 unpack_estimated_normal(uint word, out float overhang)
{
    overhang = float(word & 3 | word >> 14 & 12) * OVERHANG_STEP;
    return unpack_direction(word & ~0x30003u);
}

#endif
