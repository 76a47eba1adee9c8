/* Lays floats out as the rows of an EXR. */
#pragma once

#include "renderer/encode/encoder.h"

extern const struct encoder exr_encoder;
