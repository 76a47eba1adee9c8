#pragma once

#include <stdatomic.h>

/* Written by long work, read from any thread. */
struct progress {
    atomic_uint_fast64_t done;
    atomic_uint_fast64_t total; /* 0 until it is known */
};
