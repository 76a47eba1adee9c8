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

/* Makes an IMAGE_DEFLATED's data from a zlib stream that lacks only its checksum. This is the one
 * copy that the stream takes: it lands in its final place, with room for the chunks before it. */
bool png_adopt_stream(const void *stream, size_t size, uint32_t adler, struct bytes *data,
                      struct error *err);

/* Completes an IMAGE_DEFLATED, and takes over its data. */
bool png_frame(struct image *image, const char *query, struct image_file *file, struct error *err);
