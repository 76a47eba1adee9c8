/* The records are those of PKWARE's APPNOTE, section 4.3. */
#include "renderer/image/zip_stream.h"

#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

enum {
    VERSION_ZIP64 = 45,
    HAS_DESCRIPTOR = 1 << 3,
    FIRST_DATE = 1 << 5 | 1, /* 1 January 1980, so that equal requests give equal bytes */
    ZIP64_EXTRA = 1,
    /* Without the name. */
    START_SIZE = 30 + 20,
    END_SIZE = 24,
    ENTRY_SIZE = 46 + 28,
    TAIL_SIZE = 56 + 20 + 22,
};

/* Little-endian, in room that has been reserved. */
static void put(struct bytes *out, int size, uint64_t value)
{
    for (int i = 0; i < size; i++)
        out->data[out->size++] = (uint8_t)(value >> 8 * i);
}

static void put_text(struct bytes *out, const char *text)
{
    for (; *text; text++)
        put(out, 1, (uint8_t)*text);
}

static uint64_t stored_size(const struct zip_member *member)
{
    return START_SIZE + strlen(member->name) + member->size + END_SIZE;
}

uint64_t zip_archive_size(const struct zip_member *members, size_t count)
{
    uint64_t size = TAIL_SIZE;
    for (size_t i = 0; i < count; i++)
        size += stored_size(&members[i]) + ENTRY_SIZE + strlen(members[i].name);
    return size;
}

/* What a member's own header and its entry in the directory share. */
static void put_description(struct bytes *out, const struct zip_member *member, int extra_size)
{
    put(out, 2, VERSION_ZIP64);
    put(out, 2, HAS_DESCRIPTOR);
    put(out, 4, 0); /* stored, at midnight */
    put(out, 2, FIRST_DATE);
    put(out, 4, member->crc);
    put(out, 8, UINT64_MAX); /* both sizes are in the extra field */
    put(out, 2, strlen(member->name));
    put(out, 2, extra_size + 4);
}

static void put_name_and_sizes(struct bytes *out, const struct zip_member *member, int extra_size)
{
    put_text(out, member->name);
    put(out, 2, ZIP64_EXTRA);
    put(out, 2, extra_size);
    put(out, 8, member->size);
    put(out, 8, member->size);
}

bool zip_start_member(const struct zip_member *member, struct bytes *out, struct error *err)
{
    if (!bytes_reserve(out, START_SIZE + ZIP_NAME_SIZE, err))
        return false;
    put_text(out, "PK\3\4");
    put_description(out, member, 16);
    put_name_and_sizes(out, member, 16);
    return true;
}

bool zip_add_data(struct zip_member *member, const void *data, size_t size, struct bytes *out,
                  struct error *err)
{
    member->crc = libdeflate_crc32(member->crc, data, size);
    return bytes_append(out, data, size, err);
}

uint32_t zip_crc_share(const void *part, size_t size, size_t bytes_after)
{
    return crc32_combine(libdeflate_crc32(0, part, size), 0, (z_off_t)bytes_after);
}

void zip_count_data(struct zip_member *member, uint32_t crc, size_t size)
{
    member->crc = crc32_combine(member->crc, crc, (z_off_t)size);
}

bool zip_end_member(const struct zip_member *member, struct bytes *out, struct error *err)
{
    if (!bytes_reserve(out, END_SIZE, err))
        return false;
    put_text(out, "PK\7\10");
    put(out, 4, member->crc);
    put(out, 8, member->size);
    put(out, 8, member->size);
    return true;
}

static void put_tail(struct bytes *out, size_t count, uint64_t directory, uint64_t directory_size)
{
    put_text(out, "PK\6\6");
    put(out, 8, 44); /* the rest of this record */
    put(out, 2, VERSION_ZIP64);
    put(out, 2, VERSION_ZIP64);
    put(out, 8, 0); /* one disk */
    put(out, 8, count);
    put(out, 8, count);
    put(out, 8, directory_size);
    put(out, 8, directory);

    put_text(out, "PK\6\7");
    put(out, 4, 0);
    put(out, 8, directory + directory_size);
    put(out, 4, 1);

    put_text(out, "PK\5\6");
    put(out, 4, 0);
    put(out, 2, count);
    put(out, 2, count);
    put(out, 4, directory_size);
    put(out, 4, UINT32_MAX); /* the offset is in the ZIP64 record */
    put(out, 2, 0);          /* no comment */
}

bool zip_end_archive(const struct zip_member *members, size_t count, struct bytes *out,
                     struct error *err)
{
    if (!bytes_reserve(out, count * (ENTRY_SIZE + ZIP_NAME_SIZE) + TAIL_SIZE, err))
        return false;
    uint64_t offset = 0, start = out->size;
    for (const struct zip_member *member = members; member < members + count; member++) {
        put_text(out, "PK\1\2");
        put(out, 2, VERSION_ZIP64);
        put_description(out, member, 24);
        put(out, 6, 0);          /* no comment, one disk, not text */
        put(out, 4, 0);          /* no attributes */
        put(out, 4, UINT32_MAX); /* the offset is in the extra field too */
        put_name_and_sizes(out, member, 24);
        put(out, 8, offset);
        offset += stored_size(member);
    }
    put_tail(out, count, offset, out->size - start);
    return true;
}
