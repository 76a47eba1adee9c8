#pragma once

#include <math.h>
#include <stdatomic.h>

/* Written by long work, read from any thread. */
struct progress {
    atomic_uint_fast64_t done;
    atomic_uint_fast64_t total; /* 0 until it is known */
};

/* From 0 to 1. */
static inline double progress_share(const struct progress *progress)
{
    return fmin((double)progress->done / fmax((double)progress->total, 1), 1);
}
