#include "renderer/image/png_chunks.h"

#include <libdeflate.h>
#include <png.h>
#include <string.h>

#include "renderer/image/big_endian.h"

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
    put_number(file, (uint32_t)(head_size + tail_size));
    size_t start = file->size;
    if (!bytes_append(file, type, 4, err) || !bytes_append(file, head, head_size, err) ||
        !bytes_append(file, tail, tail_size, err))
        return false;
    put_number(file, libdeflate_crc32(0, file->data + start, file->size - start));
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

struct bytes png_close_stream(uint8_t *memory, struct png_stream stream)
{
    uint8_t *start = memory + STREAM_OFFSET;
    store_big32(start - CHUNK_DATA_OFFSET, (uint32_t)(stream.size + sizeof stream.adler));
    memcpy(start - 4, (const char[]){'I', 'D', 'A', 'T'}, 4);
    struct bytes data = {.data = memory,
                         .size = STREAM_OFFSET + stream.size,
                         .capacity = STREAM_OFFSET + stream.size + STREAM_TRAILER_SIZE};
    put_number(&data, stream.adler);
    put_number(&data, libdeflate_crc32(stream.crc, start + stream.crc_covers,
                                       stream.size + sizeof stream.adler - stream.crc_covers));
    /* It has its room, and so cannot fail. */
    png_append_chunk(&data, "IEND", NULL, 0, NULL, 0, NULL);
    return data;
}

bool png_frame(struct image *image, const char *query, struct image_file *file, struct error *err)
{
    uint8_t ihdr[IHDR_SIZE] = {[8] = image->kind == IMAGE_DEFLATED16 ? 16 : 8,
                               [9] =
                                   image->channels == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB};
    store_big32(ihdr, image->width);
    store_big32(ihdr + 4, image->height);
    struct bytes start = {0};
    bool framed = png_append_start(&start, ihdr, query, err) &&
                  image_file_join(start.data, start.size, image, STREAM_OFFSET - CHUNK_DATA_OFFSET,
                                  file, err);
    bytes_free(&start);
    return framed;
}
