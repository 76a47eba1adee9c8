/* The arithmetic of CRC-32: polynomials modulo its generator, with x^0 in the highest bit. */
#ifndef LAYOUT_CRC_H
#define LAYOUT_CRC_H

#include "shaders/layout/shared.h"

#define CRC_GENERATOR 0xedb88320u /* which is also x^32 */
#define CRC_ONE 0x80000000u

/* clang-format off */
#ifdef VULKAN
#define CRC_FUNCTION
#define CRC_UNROLL [[unroll]]
#else
#define CRC_FUNCTION static inline
#define CRC_UNROLL
#endif

CRC_FUNCTION uint32_t crc_multiply(uint32_t a, uint32_t b)
{
    uint32_t product = 0u;
    CRC_UNROLL for (int power = 0; power < 32; power++) {
        product ^= (a & CRC_ONE >> power) != 0u ? b : 0u;
        b = b >> 1 ^ (b & 1u) * CRC_GENERATOR;
    }
    return product;
}
/* clang-format on */

#endif
