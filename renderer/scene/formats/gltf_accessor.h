/* A typed array in a glTF buffer, read as floats. */
#pragma once

#include "renderer/scene/formats/gltf_buffers.h"

struct gltf_accessor {
    struct source view;
    size_t view_index; /* counted from 1, so that no new window matches it */
    uint64_t offset, stride, count;
    unsigned components; /* 0 for an accessor that was never opened */
    unsigned component_size;
    bool is_signed, normalized;
};

/* The bytes last read, which the attributes of an interleaved view share. */
struct gltf_window {
    struct bytes *bytes;
    size_t view_index;
    uint64_t offset;
};

bool gltf_accessor_open(struct gltf_accessor *accessor, struct gltf_buffers *buffers,
                        const json_t *index, struct error *err);

/* Writes the components of `count` items, each `out_stride` bytes after the last. */
bool gltf_accessor_read(const struct gltf_accessor *accessor, uint64_t first, uint32_t count,
                        float *out, size_t out_stride, struct gltf_window *window,
                        struct error *err);
