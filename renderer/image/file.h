/* A finished file in memory. */
#pragma once

#include "renderer/image/image.h"

/* All zeros is the empty one. */
struct image_file {
    const uint8_t *data;
    size_t size;
    void *allocation; /* holds the data */
    void (*release)(void *allocation);
};

void image_file_free(struct image_file *file);

/* Takes over `bytes` as the whole file, and leaves it empty. */
struct image_file image_file_take(struct bytes *bytes);

/* May take over the image's data, whose first `headroom` bytes are spare, and puts `head` before
 * the rest. The data moves only if the head does not fit. */
bool image_file_join(const void *head, size_t head_size, struct image *image, size_t headroom,
                     struct image_file *file, struct error *err);
