/* Gives the host the pixels as they are. */
#pragma once

#include "renderer/encode/encoder.h"

/* Before floats and arrays, for their file to be made in place: at most an EXR's header, and 16
 * bytes for each row. */
enum { FLOAT_HEADROOM = 256 << 10 };

extern const struct encoder rgba8_encoder, rgba16_encoder, float_encoder;

/* For any encoder whose data is all that follows the headroom. */
bool plain_collect(const struct encoding *encoding, struct bytes *data, struct error *err);
