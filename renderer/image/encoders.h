/* The encoders of the format table, a file each. */
#pragma once

#include "renderer/image/encode.h"

image_encoder encode_png, encode_jpeg, encode_exr, encode_npy;
