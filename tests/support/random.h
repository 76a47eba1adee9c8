/* Seeded numbers that are the same on every machine. Any state is a valid seed. */
#pragma once

#include <stdint.h>

/* From `least` up to, but not reaching, `most`. */
static inline double random_between(uint64_t *state, double least, double most)
{
    /* SplitMix64 (Steele, Lea and Flood, 2014). */
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return least + (most - least) * (double)((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

static inline int random_below(uint64_t *state, int count)
{
    return (int)random_between(state, 0, count);
}
