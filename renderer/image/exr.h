/* OpenEXR scan lines of 32-bit floats: stored as they are, or zipped for `compression=small`. */
#pragma once

#include "renderer/image/encode.h"

struct exr_layer {
    const char *name; /* goes before its channels' names, as in depth.Y; or NULL */
    unsigned channels;
    const void *floats;
};

struct exr_picture {
    uint32_t width, height;
    size_t layer_count;
    struct exr_layer layers[MODE_LIMIT];
};

bool exr_encode_layers(const struct exr_picture *picture, const struct frame_params *params,
                       const char *query, struct image_file *file, struct error *err);
