/* A finished frame in host memory, before it becomes a file. */
#pragma once

#include "renderer/base/bytes.h"

enum image_kind {
    IMAGE_RGBA8,    /* four bytes a pixel whatever `channels` is; straight alpha */
    IMAGE_RGBA16,   /* the same with four native 16-bit words */
    IMAGE_FLOAT,    /* `channels` floats a pixel */
    IMAGE_DEFLATED, /* 8-bit PNG rows that the GPU has filtered and compressed */
};

/* Memory that belongs to someone else, until `end` is called with `handle`. */
struct loan {
    void (*end)(void *handle);
    void *handle;
};

struct image {
    enum image_kind kind;
    uint32_t width, height;
    unsigned channels; /* that the file will have: 3 or 4, or 1 in floats */
    struct bytes data; /* rows from the top, without padding */
    struct loan
        loan; /* zeros unless the data is borrowed, when it may be changed but not resized */
};

/* Frees the data, or ends its loan. */
void image_free(struct image *image);

/* Replaces data that is neither owned nor borrowed with a copy, or on failure with nothing. */
bool image_copy_data(struct image *image, struct error *err);
