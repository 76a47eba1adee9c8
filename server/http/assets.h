/* The files of client/ and the manual's pages, which the build embeds in the executable. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct asset {
    const char *name;     /* its path under client/, or one such as "docs/api.md" */
    const uint8_t *bytes; /* followed by a NUL that `size` does not count */
    size_t size;
    const uint8_t *gzipped;
    size_t gzipped_size;
};

/* Ends with a row whose name is NULL. */
extern const struct asset assets[];
