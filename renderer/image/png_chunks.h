/* PNG's container, for data that is already compressed. */
#pragma once

#include "renderer/image/file.h"
#include "renderer/image/image.h"

#define QUERY_KEYWORD "relightd"

enum {
    SIGNATURE_SIZE = 8,
    CHUNK_DATA_OFFSET = 8, /* after the length and the type */
    CHUNK_OVERHEAD = 12,   /* with the CRC */
    IHDR_SIZE = 13,
};

/* The chunk's data is `head` and then `tail`; either may be empty. */
bool png_append_chunk(struct bytes *file, const char *type, const void *head, size_t head_size,
                      const void *tail, size_t tail_size, struct error *err);

/* The signature, the IHDR chunk and, unless `query` is NULL, its text chunk. */
bool png_append_start(struct bytes *file, const uint8_t ihdr[IHDR_SIZE], const char *query,
                      struct error *err);

/* An IMAGE_DEFLATED's data has its zlib stream at this offset, with room for the chunks before it
 * unless the query is very long. After the stream go its checksum, its CRC and the last chunk. */
enum { STREAM_OFFSET = 2144, STREAM_TRAILER_SIZE = 4 + 4 + CHUNK_OVERHEAD };

struct png_stream {
    size_t size; /* without the checksum */
    uint32_t adler;
    size_t crc_covers; /* bytes of the stream that `crc` has taken in, after "IDAT" */
    uint32_t crc;
};

/* Makes an IMAGE_DEFLATED's data of the memory that holds the stream, where it lies. */
struct bytes png_close_stream(uint8_t *memory, struct png_stream stream);

/* Completes an IMAGE_DEFLATED, and takes over its data. */
bool png_frame(struct image *image, const char *query, struct image_file *file, struct error *err);
