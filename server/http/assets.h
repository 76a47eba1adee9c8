/* The files of client/, which the build embeds in the executable. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct asset {
    const char *name;     /* its path under client/, such as "index.html" */
    const uint8_t *bytes; /* followed by a NUL that `size` does not count */
    size_t size;
    const uint8_t *gzipped;
    size_t gzipped_size;
};

/* Sorted by name. Ends with a row whose name is NULL. */
extern const struct asset assets[];
