/* NumPy's array file, version 1.0. */
#include <stdio.h>
#include <string.h>

#include "renderer/image/encoders.h"

/* The header is padded with spaces, so that the numbers start on a multiple of 64 bytes. */
enum { HEADER_SIZE = 128, PREFIX_SIZE = 10 };

bool encode_npy(struct image *image, const struct frame_params *params, const char *query,
                struct image_file *file, struct error *err)
{
    (void)params;
    (void)query;
    char last_axis[16] = "";
    if (image->channels > 1)
        snprintf(last_axis, sizeof last_axis, ", %u", image->channels);
    char header[HEADER_SIZE] = {'\x93', 'N', 'U', 'M', 'P', 'Y', 1, 0, HEADER_SIZE - PREFIX_SIZE,
                                0};
    size_t end = PREFIX_SIZE;
    end += snprintf(header + end, sizeof header - end,
                    "{'descr': '<f4', 'fortran_order': False, 'shape': (%u, %u%s), }",
                    image->height, image->width, last_axis);
    memset(header + end, ' ', sizeof header - end);
    header[HEADER_SIZE - 1] = '\n';
    return image_file_join(header, sizeof header, image, 0, file, err);
}
