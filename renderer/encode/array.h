/* Narrows pixels to the numbers of a NumPy array, so that fewer bytes cross the bus. */
#pragma once

#include "renderer/encode/encoder.h"

extern const struct encoder halves_encoder, bytes_encoder;
