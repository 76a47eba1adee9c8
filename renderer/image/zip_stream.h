/* Writes a ZIP64 archive of stored files from front to back, which libzip cannot: it seeks. A
 * reader starts from the directory at the end, so an archive that stops short does not open. */
#pragma once

#include "renderer/base/bytes.h"

enum { ZIP_NAME_SIZE = 32 };

/* Set `name` and `size`, and zero the rest. */
struct zip_member {
    char name[ZIP_NAME_SIZE];
    uint64_t size;
    uint32_t crc;
};

uint64_t zip_archive_size(const struct zip_member *members, size_t count);

/* These append to `out`: each member's start, all its data and its end; then the directory. */
bool zip_start_member(const struct zip_member *member, struct bytes *out, struct error *err);
bool zip_add_data(struct zip_member *member, const void *data, size_t size, struct bytes *out,
                  struct error *err);
bool zip_end_member(const struct zip_member *member, struct bytes *out, struct error *err);
bool zip_end_archive(const struct zip_member *members, size_t count, struct bytes *out,
                     struct error *err);

/* In place of zip_add_data, for data that the caller writes in parts, in any order. Its CRC is the
 * exclusive or of their shares. */
uint32_t zip_crc_share(const void *part, size_t size, size_t bytes_after);
void zip_count_data(struct zip_member *member, uint32_t crc, size_t size);
