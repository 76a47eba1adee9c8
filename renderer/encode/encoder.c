#include "renderer/encode/encoder.h"

#include "renderer/encode/array.h"
#include "renderer/encode/deflate.h"
#include "renderer/encode/exr.h"
#include "renderer/encode/jpeg.h"
#include "renderer/encode/plain.h"

static const struct encoder *const encoders[] = {
    [IMAGE_RGBA8] = &rgba8_encoder,          [IMAGE_RGBA16] = &rgba16_encoder,
    [IMAGE_FLOAT] = &float_encoder,          [IMAGE_DEFLATED] = &deflate_encoder,
    [IMAGE_DEFLATED16] = &deflate16_encoder, [IMAGE_JPEG_SCAN] = &jpeg_encoder,
    [IMAGE_EXR_ROWS] = &exr_encoder,         [IMAGE_HALVES] = &halves_encoder,
    [IMAGE_BYTES] = &bytes_encoder,
};

const struct encoder *encoder_of(enum image_kind kind)
{
    return encoders[kind];
}
