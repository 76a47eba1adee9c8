#pragma once

#include <stdint.h>

/* Folds a word into a running hash. For telling contents apart, not for secrets. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    uint64_t mixed = (hash ^ word) * 0x9e3779b97f4a7c15U + 1;
    return mixed ^ mixed >> 29;
}
