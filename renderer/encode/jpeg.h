/* Compresses 8-bit pixels into a baseline JPEG's scan. */
#pragma once

#include "renderer/encode/encoder.h"

extern const struct encoder jpeg_encoder;
