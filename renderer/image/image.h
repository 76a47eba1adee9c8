/* A finished frame in host memory, before it becomes a file. */
#pragma once

#include "renderer/base/bytes.h"

enum image_kind {
    IMAGE_RGBA8,    /* four bytes a pixel whatever `channels` is; straight alpha */
    IMAGE_RGBA16,   /* the same with four native 16-bit words */
    IMAGE_FLOAT,    /* `channels` floats a pixel */
    IMAGE_DEFLATED, /* 8-bit PNG rows that the GPU has filtered and compressed */
    IMAGE_DEFLATED16,
    IMAGE_JPEG_SCAN, /* from the GPU, before zeros are stuffed into it */
    IMAGE_EXR_ROWS,  /* as shaders/layout/exr.h has them */
    IMAGE_HALVES,    /* `channels` 16-bit floats a pixel */
    IMAGE_BYTES,     /* `channels` bytes a pixel */
};

static inline bool image_kind_is_deflated(enum image_kind kind)
{
    return kind == IMAGE_DEFLATED || kind == IMAGE_DEFLATED16;
}

/* Whether the GPU has done all but frame it. */
static inline bool image_kind_is_encoded(enum image_kind kind)
{
    return image_kind_is_deflated(kind) || kind == IMAGE_JPEG_SCAN || kind == IMAGE_EXR_ROWS;
}

/* Memory that belongs to someone else, until `end` is called with `handle`. */
struct loan {
    void (*end)(void *handle);
    void *handle;
};

struct image {
    enum image_kind kind;
    uint32_t width, height;
    unsigned channels; /* that the file will have: 3 or 4, or 1 in an EXR or array */
    struct bytes data; /* rows from the top, without padding */
    struct loan loan;  /* zeros unless the data is borrowed, and so may not be resized */
    size_t headroom;   /* bytes before borrowed data that may be written too */
    int quality;       /* of an IMAGE_JPEG_SCAN */
};

static inline uint64_t image_sample_count(const struct image *image)
{
    return (uint64_t)image->width * image->height * image->channels;
}

/* Frees the data, or ends its loan. */
void image_free(struct image *image);

/* Makes the headroom the start of the data, and returns its size. */
size_t image_take_headroom(struct image *image);

/* Replaces data that is neither owned nor borrowed with a copy, or on failure with nothing. */
bool image_copy_data(struct image *image, struct error *err);
