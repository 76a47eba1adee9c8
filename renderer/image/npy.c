#include "renderer/image/npy.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "renderer/image/encoders.h"

enum { PREFIX_SIZE = 10 };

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

/* As numpy converts: to the nearest, ties to even, and to infinity past the largest. */
static uint16_t half_from_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t sign = bits >> 16 & 0x8000, size = bits & INT32_MAX;
    if (!(fabsf(value) < 0x1p16F))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    if (fabsf(value) < 0x1p-14F)
        return sign | (uint32_t)(fabsf(value) * 0x1p24F + 0x1p23F - 0x1p23F);
    return sign | (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
}

static void pack_halves(const struct image *image, uint16_t *to)
{
    const float *from = (const float *)image->data.data;
    for (size_t i = 0; i < image->data.size / sizeof *from; i++)
        to[i] = half_from_float(from[i]);
}

/* Writes up to three bytes past its last pixel. */
static void pack_bytes(const struct image *image, uint8_t *to)
{
    const uint8_t *end = image->data.data + image->data.size;
    size_t channels = image->channels;
    for (const uint8_t *from = image->data.data; from < end; from += 4, to += channels)
        memcpy(to, from, 4);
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
    if (!bytes_reserve(&whole, sizeof header + size + 3, err))
        return false;
    memcpy(whole.data, header, sizeof header);
    if (image->kind == IMAGE_FLOAT)
        pack_halves(image, (uint16_t *)(whole.data + sizeof header));
    else
        pack_bytes(image, whole.data + sizeof header);
    whole.size = sizeof header + size;
    *file = image_file_take(&whole);
    return true;
}
