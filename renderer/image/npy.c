#include "renderer/image/npy.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "renderer/image/encoders.h"

enum { PREFIX_SIZE = 10 };
enum { RUN = 16 }; /* loops of a fixed length become vector instructions */

struct npy_shape npy_shape_of(const struct image *image, int dtype)
{
    unsigned float_size = dtype == DTYPE_FLOAT16 ? sizeof(uint16_t) : sizeof(float);
    return (struct npy_shape){.item_size = image->kind == IMAGE_FLOAT ? float_size : 1,
                              .axis_count = image->channels > 1 ? 3 : 2,
                              .axes = {image->height, image->width, image->channels}};
}

struct npy_shape npy_shape_stack(struct npy_shape shape, uint32_t count)
{
    memmove(shape.axes + 1, shape.axes, shape.axis_count++ * sizeof *shape.axes);
    shape.axes[0] = count;
    return shape;
}

uint64_t npy_data_size(const struct npy_shape *shape)
{
    uint64_t size = shape->item_size;
    for (unsigned i = 0; i < shape->axis_count; i++)
        size *= shape->axes[i];
    return size;
}

void npy_write_header(const struct npy_shape *shape, char header[NPY_HEADER_SIZE])
{
    static const uint8_t prefix[PREFIX_SIZE] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, NPY_HEADER_SIZE - PREFIX_SIZE, 0};
    memcpy(header, prefix, sizeof prefix);
    size_t end = PREFIX_SIZE;
    end += snprintf(header + end, NPY_HEADER_SIZE - end,
                    "{'descr': '%s%u', 'fortran_order': False, 'shape': (",
                    shape->item_size == 1 ? "|u" : "<f", shape->item_size);
    for (unsigned i = 0; i < shape->axis_count; i++)
        end += snprintf(header + end, NPY_HEADER_SIZE - end, "%u%s", shape->axes[i],
                        i + 1 < shape->axis_count ? ", " : "), }");
    memset(header + end, ' ', NPY_HEADER_SIZE - end);
    header[NPY_HEADER_SIZE - 1] = '\n';
}

/* As numpy converts: to the nearest, ties to even, and to infinity past the largest. It has no
 * branch, so that it can be vectorised. */
static inline uint16_t half_from_float(float value)
{
    enum {
        LEAST_NORMAL = 113 << 23,
        TOO_LARGE = 143 << 23,
        INFINITE = 255 << 23,
        HALF = 126 << 23
    };
    /* In this sum a subnormal's bits are the lowest, and already rounded. */
    float sum = fabsf(value) + 0.5F;
    uint32_t bits, sum_bits;
    memcpy(&bits, &value, sizeof bits);
    memcpy(&sum_bits, &sum, sizeof sum_bits);
    int32_t size = (int32_t)(bits & INT32_MAX);
    uint32_t normal = (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    uint32_t is_small = -(uint32_t)(size < LEAST_NORMAL);
    uint32_t finite = (is_small & (sum_bits - HALF)) | (~is_small & normal);
    uint32_t is_large = -(uint32_t)(size >= TOO_LARGE);
    uint32_t special = size > INFINITE ? 0x7e00 : 0x7c00;
    return (bits >> 16 & 0x8000) | (is_large & special) | (~is_large & finite);
}

static void pack_halves(const float *from, size_t count, uint8_t *to)
{
    uint16_t halves[RUN];
    for (; count >= RUN; count -= RUN, from += RUN, to += sizeof halves) {
        for (size_t i = 0; i < RUN; i++)
            halves[i] = half_from_float(from[i]);
        memcpy(to, halves, sizeof halves);
    }
    for (size_t i = 0; i < count; i++)
        halves[i] = half_from_float(from[i]);
    memcpy(to, halves, count * sizeof *halves);
}

/* Each pixel is written whole, and the next one covers its fourth byte. */
static void pack_colors(const uint8_t *from, size_t count, uint8_t *to)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < count - 1; i++)
        memcpy(to + 3 * i, from + 4 * i, 4);
    memcpy(to + 3 * (count - 1), from + 4 * (count - 1), 3);
}

static void pack_greys(const uint32_t *restrict from, size_t count, uint8_t *restrict to)
{
    for (; count >= RUN; count -= RUN, from += RUN, to += RUN)
        for (size_t i = 0; i < RUN; i++)
            to[i] = (uint8_t)from[i];
    for (size_t i = 0; i < count; i++)
        to[i] = (uint8_t)from[i];
}

void npy_write_data(const struct image *image, int dtype, uint8_t *to)
{
    struct npy_shape shape = npy_shape_of(image, dtype);
    const void *from = image->data.data;
    size_t words = image->data.size / sizeof(uint32_t);
    if (npy_data_size(&shape) == image->data.size)
        memcpy(to, from, image->data.size);
    else if (image->kind == IMAGE_FLOAT)
        pack_halves(from, words, to);
    else if (image->channels == 3)
        pack_colors(from, words, to);
    else
        pack_greys(from, words, to);
}

bool encode_npy(struct image *image, const struct frame_params *params, const char *query,
                struct image_file *file, struct error *err)
{
    (void)query;
    struct npy_shape shape = npy_shape_of(image, params->dtype);
    char header[NPY_HEADER_SIZE];
    npy_write_header(&shape, header);
    size_t size = npy_data_size(&shape);
    if (size == image->data.size)
        return image_file_join(header, sizeof header, image, image_take_headroom(image), file, err);

    struct bytes whole = {0};
    if (!bytes_reserve_large(&whole, sizeof header + size, err))
        return false;
    memcpy(whole.data, header, sizeof header);
    npy_write_data(image, params->dtype, whole.data + sizeof header);
    whole.size = sizeof header + size;
    *file = image_file_take(&whole);
    return true;
}
