#pragma once

#include <stdint.h>
#include <string.h>

/* Folds a word into a running hash. For telling contents apart, not for secrets. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    uint64_t mixed = (hash ^ word) * 0x9e3779b97f4a7c15U + 1;
    return mixed ^ mixed >> 29;
}

static inline uint64_t hash_numbers(uint64_t hash, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &numbers[i], sizeof bits);
        hash = hash_word(hash, bits);
    }
    return hash;
}
