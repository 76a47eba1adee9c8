/* Reads any PNG through libpng. Of an animated one, the first frame is read. */
#pragma once

#include "renderer/image/image.h"

/* Gives IMAGE_RGBA16 for a 16-bit file and IMAGE_RGBA8 for the rest, with the stored values (no
 * gamma is applied). `channels` is 4 if the file has transparency, else 3. Unless `query` is NULL,
 * it gets the `relightd` text, from malloc, or NULL if there is none. A file that is no whole PNG
 * is ERROR_UNREADABLE. */
bool png_decode(const uint8_t *data, size_t size, struct image *image, char **query,
                struct error *err);

/* The same from a file, whose name starts any message. */
bool png_decode_file(const char *path, struct image *image, char **query, struct error *err);

/* Refuses a size that is too large to decode. */
bool picture_check_size(const struct image *image, struct error *err);
