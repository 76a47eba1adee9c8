#include "renderer/image/png_chunks.h"

#include <libdeflate.h>
#include <png.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/image/big_endian.h"

enum {
    HEADROOM = 2048, /* enough for all but the longest queries */
    /* A block is still in the nearest cache when it is read the second time. */
    COPY_BLOCK = 16 * 1024,
};

/* These two need their room reserved. */
static void put(struct bytes *file, uint32_t *crc, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size; done += COPY_BLOCK) {
        size_t block = min_u64(COPY_BLOCK, size - done);
        *crc = libdeflate_crc32(*crc, data + done, block);
        memcpy(file->data + file->size, data + done, block);
        file->size += block;
    }
}

static void put_number(struct bytes *file, uint32_t number)
{
    store_big32(file->data + file->size, number);
    file->size += sizeof number;
}

bool png_append_chunk(struct bytes *file, const char *type, const void *head, size_t head_size,
                      const void *tail, size_t tail_size, struct error *err)
{
    if (!bytes_reserve(file, CHUNK_OVERHEAD + head_size + tail_size, err))
        return false;
    uint32_t crc = 0;
    put_number(file, (uint32_t)(head_size + tail_size));
    put(file, &crc, (const uint8_t *)type, 4);
    put(file, &crc, head, head_size);
    put(file, &crc, tail, tail_size);
    put_number(file, crc);
    return true;
}

bool png_append_start(struct bytes *file, const uint8_t ihdr[IHDR_SIZE], const char *query,
                      struct error *err)
{
    return bytes_append(file, "\x89PNG\r\n\x1a\n", SIGNATURE_SIZE, err) &&
           png_append_chunk(file, "IHDR", ihdr, IHDR_SIZE, NULL, 0, err) &&
           (!query || png_append_chunk(file, "tEXt", QUERY_KEYWORD, sizeof QUERY_KEYWORD, query,
                                       strlen(query), err));
}

bool png_adopt_stream(const void *stream, size_t size, uint32_t adler, struct bytes *data,
                      struct error *err)
{
    uint8_t checksum[sizeof adler];
    store_big32(checksum, adler);
    *data = (struct bytes){0};
    if (!bytes_reserve(data, HEADROOM + size + sizeof checksum + 2 * CHUNK_OVERHEAD, err))
        return false;
    data->size = HEADROOM;
    return png_append_chunk(data, "IDAT", stream, size, checksum, sizeof checksum, err) &&
           png_append_chunk(data, "IEND", NULL, 0, NULL, 0, err);
}

bool png_frame(struct image *image, const char *query, struct image_file *file, struct error *err)
{
    uint8_t ihdr[IHDR_SIZE] = {
        [8] = 8, [9] = image->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB};
    store_big32(ihdr, image->width);
    store_big32(ihdr + 4, image->height);
    struct bytes start = {0};
    bool framed = png_append_start(&start, ihdr, query, err) &&
                  image_file_join(start.data, start.size, &image->data, HEADROOM, file, err);
    bytes_free(&start);
    return framed;
}
