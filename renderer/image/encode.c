#include "renderer/image/encode.h"

#include <string.h>
#include <strings.h>

#include "renderer/image/encoders.h"

const struct image_format_row image_formats[IMAGE_FORMAT_COUNT] = {
    [FORMAT_PNG] = {.extension = "png", .media_type = "image/png", .encode = encode_png},
    [FORMAT_JPEG] = {.extension = "jpg",
                     .other_extension = "jpeg",
                     .media_type = "image/jpeg",
                     .encode = encode_jpeg},
    [FORMAT_EXR] = {.extension = "exr", .media_type = "image/x-exr", .encode = encode_exr},
    [FORMAT_NPY] = {.extension = "npy", .media_type = "application/x-npy", .encode = encode_npy},
    [FORMAT_NPZ] = {.extension = "npz", .media_type = "application/x-npz"},
};

int image_format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (int format = 0; dot && format < IMAGE_FORMAT_COUNT; format++) {
        const struct image_format_row *row = &image_formats[format];
        if (strcasecmp(dot + 1, row->extension) == 0 ||
            (row->other_extension && strcasecmp(dot + 1, row->other_extension) == 0))
            return format;
    }
    return -1;
}

/* On a CPU device the libraries are faster than the shaders, but for an 8-bit PNG. */
enum image_kind image_kind_needed(const struct frame_params *params, bool on_cpu)
{
    /* The PNG shaders count in 32 bits, and a larger EXR would take too much of the device's
     * memory. This takes in 7680x4320. */
    enum { DEEP_PIXEL_LIMIT = 8192 * 4096 };
    bool is_fast = params->compression == COMPRESSION_FAST;
    bool takes_deep_pixels =
        is_fast && !on_cpu && params->width * params->height <= DEEP_PIXEL_LIMIT;
    if (params->format == FORMAT_JPEG)
        return on_cpu ? IMAGE_RGBA8 : IMAGE_JPEG_SCAN;
    if (params->format == FORMAT_EXR)
        return takes_deep_pixels ? IMAGE_EXR_ROWS : IMAGE_FLOAT;
    if (params->format != FORMAT_PNG && params->dtype == DTYPE_FLOAT16)
        return IMAGE_HALVES;
    if (params->format != FORMAT_PNG)
        return params_ask_for_floats(params) ? IMAGE_FLOAT : IMAGE_BYTES;
    if (params->bits == 16)
        return takes_deep_pixels ? IMAGE_DEFLATED16 : IMAGE_RGBA16;
    return is_fast ? IMAGE_DEFLATED : IMAGE_RGBA8;
}

bool image_encode(struct image *image, const struct frame_params *params, const char *query,
                  struct image_file *file, struct error *err)
{
    *file = (struct image_file){0};
    bool encoded = image_formats[params->format].encode(image, params, query, file, err);
    image_free(image);
    return encoded;
}
