/* From a finished frame to the bytes of a file. Thread safe. */
#pragma once

#include "renderer/image/file.h"
#include "renderer/image/image.h"
#include "renderer/params/params.h"

/* May take over the image's data. */
typedef bool image_encoder(struct image *image, const struct frame_params *params,
                           const char *query, struct image_file *file, struct error *err);

struct image_format_row {
    const char *extension;       /* lower case, without the dot */
    const char *other_extension; /* or NULL */
    const char *media_type;
    image_encoder *encode; /* NULL for an archive of such files */
};

enum { IMAGE_FORMAT_COUNT = FORMAT_NPZ + 1 };

/* Indexed by `enum image_format`. */
extern const struct image_format_row image_formats[IMAGE_FORMAT_COUNT];

/* The format that a file name's extension asks for, in any letter case, or -1. */
int image_format_of_path(const char *path);

/* The kind of image to draw for these resolved parameters, on a card or on a CPU device. */
enum image_kind image_kind_needed(const struct frame_params *params, bool on_cpu);

/* Encodes by `format`, `quality`, `bits` and `compression`. The image's data is freed or reused,
 * also on failure. A PNG keeps `query` (percent-encoded, so ASCII) in its `relightd` text chunk;
 * NULL leaves the chunk out. */
bool image_encode(struct image *image, const struct frame_params *params, const char *query,
                  struct image_file *file, struct error *err);
