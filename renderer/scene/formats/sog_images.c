#include <stdlib.h>
#include <webp/decode.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/scene/formats/foreign.h"
#include "renderer/scene/formats/sog.h"

enum { WEBP_LOSSLESS = 2 };

/* A few bytes of WebP can declare a gigabyte of pixels. Writers pad images, but not by much; the
 * constant leaves room for a palette of 65,536 entries. */
static uint64_t pixel_limit(uint32_t count)
{
    return 4 * (uint64_t)count + 2 * MIB;
}

uint64_t sog_images_size(uint32_t count)
{
    return SOG_IMAGE_COUNT * pixel_limit(count) * sizeof(uint8_t[4]);
}

static bool measure(struct sog_image *image, uint64_t least, uint64_t most, struct error *err)
{
    WebPBitstreamFeatures features;
    if (!check_not_foreign(&image->stored, err))
        return false;
    VP8StatusCode status = WebPGetFeatures(image->stored.data, image->stored.size, &features);
    if (status == VP8_STATUS_NOT_ENOUGH_DATA)
        return incomplete(err, "inside its header");
    if (status != VP8_STATUS_OK || features.format != WEBP_LOSSLESS)
        return unreadable(err, "it is not a lossless WebP image");
    image->width = (uint32_t)features.width;
    image->height = (uint32_t)features.height;
    uint64_t pixels = (uint64_t)image->width * image->height;
    if (pixels < least || pixels > most)
        return unreadable(err, "its size, %ux%u, does not fit the splat count", image->width,
                          image->height);
    return true;
}

static bool decode_image(void *context, size_t index, unsigned worker, struct error *err)
{
    (void)worker;
    struct sog_image *image = (struct sog_image *)context + index;
    if (!image->name)
        return true;
    size_t row_size = image->width * sizeof *image->pixels;
    image->pixels = malloc(row_size * image->height);
    if (!image->pixels)
        return error_out_of_memory(err);
    bool decoded =
        WebPDecodeRGBAInto(image->stored.data, image->stored.size, (uint8_t *)image->pixels,
                           row_size * image->height, (int)row_size) ||
        damaged(err, "its pixels cannot be decoded");
    bytes_free(&image->stored);
    return decoded || error_prefix(err, "its image \"%.200s\"", image->name);
}

bool sog_images_load(struct sog_image images[SOG_IMAGE_COUNT], const struct sog_folder *folder,
                     uint32_t count, struct error *err)
{
    for (int role = 0; role < SOG_IMAGE_COUNT; role++) {
        struct sog_image *image = &images[role];
        if (!image->name)
            continue;
        if (!folder->load(folder->context, image->name, 4 * pixel_limit(count), &image->stored,
                          err))
            return false;
        if (!measure(image, role == SOG_CENTROIDS ? 1 : count, pixel_limit(count), err))
            return error_prefix(err, "its image \"%.200s\"", image->name);
    }
    return parallel_for(SOG_IMAGE_COUNT, decode_image, images, err);
}

void sog_images_free(struct sog_image images[SOG_IMAGE_COUNT])
{
    for (int role = 0; role < SOG_IMAGE_COUNT; role++) {
        bytes_free(&images[role].stored);
        free(images[role].pixels);
    }
}
