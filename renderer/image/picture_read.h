/* Reads a PNG or a JPEG, by what the file holds and whatever it is called. */
#pragma once

#include "renderer/image/image.h"

/* Gives what png_decode() does. Pixels come as they are stored: a JPEG's EXIF orientation is not
 * applied, as it is not by COLMAP or the trainers. The file's name starts any message. */
bool picture_read(const char *path, struct image *image, struct error *err);
