/* Filters and compresses 8-bit pixels into a PNG's data stream. */
#pragma once

#include "renderer/encode/encoder.h"

extern const struct encoder deflate_encoder;
