/* A finished frame in host memory, before it becomes a file. */
#pragma once

#include "renderer/base/bytes.h"

enum image_kind {
    IMAGE_RGBA8,    /* four bytes a pixel whatever `channels` is; straight alpha */
    IMAGE_RGBA16,   /* the same with four native 16-bit words */
    IMAGE_FLOAT,    /* `channels` floats a pixel */
    IMAGE_DEFLATED, /* 8-bit PNG rows that the GPU has filtered and compressed */
};

struct image {
    enum image_kind kind;
    uint32_t width, height;
    unsigned channels; /* that the file will have: 3 or 4, or 1 in floats */
    struct bytes data; /* rows from the top, without padding */
};
