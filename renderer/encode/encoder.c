#include "renderer/encode/encoder.h"

#include "renderer/encode/deflate.h"
#include "renderer/encode/jpeg.h"

/* Before floats, for their file to be made in place: an EXR's header, and 16 bytes for each row. */
enum { FLOAT_HEADROOM = 256 << 10 };

static uint64_t plain_size(const struct image *image)
{
    uint64_t words = image->kind == IMAGE_FLOAT    ? image->channels
                     : image->kind == IMAGE_RGBA16 ? 2
                                                   : 1;
    return words * sizeof(uint32_t) * image->width * image->height;
}

static struct encoder_sizes plain_sizes(const struct image *image)
{
    uint64_t headroom = image->kind == IMAGE_FLOAT ? FLOAT_HEADROOM : 0;
    return (struct encoder_sizes){.readback = headroom + plain_size(image), .headroom = headroom};
}

static bool collect_plain(const struct encoding *encoding, struct bytes *data, struct error *err)
{
    (void)err;
    uint64_t size = plain_size(&encoding->image);
    *data = (struct bytes){(uint8_t *)encoding->readback->mapped + encoding->image.headroom, size,
                           size};
    return true;
}

#define PLAIN(kind)                                                                                \
    [kind] = &(const struct encoder)                                                               \
    {                                                                                              \
        .pixel_kind = (kind), .sizes = plain_sizes, .collect = collect_plain                       \
    }

static const struct encoder *const encoders[] = {
    PLAIN(IMAGE_RGBA8),
    PLAIN(IMAGE_RGBA16),
    PLAIN(IMAGE_FLOAT),
    [IMAGE_DEFLATED] = &deflate_encoder,
    [IMAGE_DEFLATED16] = &deflate16_encoder,
    [IMAGE_JPEG_SCAN] = &jpeg_encoder,
};

const struct encoder *encoder_of(enum image_kind kind)
{
    return encoders[kind];
}
