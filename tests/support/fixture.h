#pragma once

#include <stddef.h>

/* Zeroed memory that lasts as long as the test. */
void *fixture_alloc(size_t size);

/* A path in the folder of other people's files: $RELIGHTD_TEST_SHARED, else ../shared. Skips the
 * test if it is absent. */
const char *fixture_shared(const char *name);
