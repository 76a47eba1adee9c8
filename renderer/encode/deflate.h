/* Filters and compresses pixels into a PNG's data stream. */
#pragma once

#include "renderer/encode/encoder.h"

extern const struct encoder deflate_encoder, deflate16_encoder;
