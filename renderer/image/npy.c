#include "renderer/image/npy.h"

#include <stdio.h>
#include <string.h>

#include "renderer/image/encoders.h"

enum { PREFIX_SIZE = 10 };

struct npy_shape npy_shape_of(const struct image *image)
{
    unsigned float_size = image->kind == IMAGE_HALVES ? sizeof(uint16_t) : sizeof(float);
    return (struct npy_shape){.item_size = image->kind == IMAGE_BYTES ? 1 : float_size,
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

bool encode_npy(struct image *image, const struct frame_params *params, const char *query,
                struct image_file *file, struct error *err)
{
    (void)params, (void)query;
    struct npy_shape shape = npy_shape_of(image);
    char header[NPY_HEADER_SIZE];
    npy_write_header(&shape, header);
    return image_file_join(header, sizeof header, image, image_take_headroom(image), file, err);
}
