#include "renderer/encode/plain.h"

static struct encoder_sizes sizes(const struct image *image)
{
    uint64_t words = image->kind == IMAGE_FLOAT    ? image->channels
                     : image->kind == IMAGE_RGBA16 ? 2
                                                   : 1;
    uint64_t headroom = image->kind == IMAGE_FLOAT ? FLOAT_HEADROOM : 0;
    return (struct encoder_sizes){
        .readback = headroom + words * WORD * image->width * image->height, .headroom = headroom};
}

bool plain_collect(const struct encoding *encoding, struct bytes *data, struct error *err)
{
    (void)err;
    struct encoder_sizes own = encoder_of(encoding->image.kind)->sizes(&encoding->image);
    uint64_t size = own.readback - own.headroom;
    *data = (struct bytes){(uint8_t *)encoding->readback->mapped + own.headroom, size, size};
    return true;
}

#define PLAIN(kind)                                                                                \
    {                                                                                              \
        .pixel_kind = (kind), .sizes = sizes, .collect = plain_collect                             \
    }

const struct encoder rgba8_encoder = PLAIN(IMAGE_RGBA8);
const struct encoder rgba16_encoder = PLAIN(IMAGE_RGBA16);
const struct encoder float_encoder = PLAIN(IMAGE_FLOAT);
