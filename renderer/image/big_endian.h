/* PNG and JPEG store their numbers with the high byte first. */
#pragma once

#include <stdint.h>

static inline uint16_t load_big16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t load_big32(const uint8_t *at)
{
    return (uint32_t)load_big16(at) << 16 | load_big16(at + 2);
}

static inline void store_big16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)(value >> 8);
    at[1] = (uint8_t)value;
}

static inline void store_big32(uint8_t *at, uint32_t value)
{
    store_big16(at, (uint16_t)(value >> 16));
    store_big16(at + 2, (uint16_t)value);
}
