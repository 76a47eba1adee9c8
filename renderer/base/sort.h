#pragma once

#include <stddef.h>

/* In rising order. None may be NaN. */
void sort_doubles(double *values, size_t count);
