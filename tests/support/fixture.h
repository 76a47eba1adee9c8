#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that lasts as long as the test. */
void *fixture_alloc(size_t size);

/* $RELIGHTD_DEVICE, or else the best device. A budget of 0 is the default one. */
struct gpu *fixture_gpu(uint64_t memory_budget);

/* A path in the folder of other people's files: $RELIGHTD_TEST_SHARED, else ../shared. Skips the
 * test if it is absent. */
const char *fixture_shared(const char *name);
