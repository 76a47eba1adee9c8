/* NumPy's array file, version 1.0. */
#pragma once

#include <stdint.h>

/* The header is padded with spaces, so that the numbers start on a multiple of 64 bytes. */
enum { NPY_HEADER_SIZE = 128, NPY_AXIS_LIMIT = 4 };

struct npy_shape {
    unsigned item_size; /* 1 for uint8, else that of a float */
    unsigned axis_count;
    uint32_t axes[NPY_AXIS_LIMIT];
};

struct image;

/* Of the file that encode_npy makes of it. A lone channel gets no axis. */
struct npy_shape npy_shape_of(const struct image *image);
/* `count` of them, along a new first axis. */
struct npy_shape npy_shape_stack(struct npy_shape shape, uint32_t count);
/* In bytes, without the header. */
uint64_t npy_data_size(const struct npy_shape *shape);

void npy_write_header(const struct npy_shape *shape, char header[NPY_HEADER_SIZE]);
