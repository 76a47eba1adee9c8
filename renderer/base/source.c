#include "renderer/base/source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "renderer/base/base64.h"
#include "renderer/base/numbers.h"

bool source_of_file(int fd, struct source *source, struct error *err)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return error_set_errno(err, "cannot examine the file");
    *source = (struct source){.fd = fd, .size = (uint64_t)status.st_size};
    return S_ISREG(status.st_mode) || unreadable(err, "it is not a regular file");
}

struct source source_of_bytes(const struct bytes *bytes)
{
    return (struct source){.fd = -1, .memory = bytes->data, .size = bytes->size};
}

struct source source_of_base64(const struct source *text)
{
    return (struct source){.fd = text->fd,
                           .memory = text->memory,
                           .size = text->size * 3 / 4,
                           .base64 = true,
                           .text_start = text->start};
}

bool source_check(const struct source *source, uint64_t offset, uint64_t size, struct error *err)
{
    if (offset <= source->size && size <= source->size - offset)
        return true;
    char where[96];
    snprintf(where, sizeof where, "after %" PRIu64 " of at least %" PRIu64 " bytes", source->size,
             size > UINT64_MAX - offset ? UINT64_MAX : offset + size);
    return incomplete(err, where);
}

bool source_slice(const struct source *source, uint64_t offset, uint64_t size, struct source *part,
                  struct error *err)
{
    if (!source_check(source, offset, size, err))
        return false;
    *part = *source;
    part->start += offset;
    part->size = size;
    return true;
}

static bool read_stored(const struct source *source, uint64_t position, size_t size, uint8_t *out,
                        struct error *err)
{
    if (source->memory) {
        memcpy(out, source->memory + position, size);
        return true;
    }
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(source->fd, out + done, size - done, (off_t)(position + done));
        if (got == 0)
            return incomplete(err, "sooner than it did when it was opened");
        if (got < 0 && errno != EINTR)
            return error_set_errno(err, "cannot read the file");
        if (got > 0)
            done += (size_t)got;
    }
    return true;
}

static bool read_base64(const struct source *source, uint64_t position, size_t size, uint8_t *out,
                        struct error *err)
{
    enum { GROUP_LIMIT = 4096 }; /* of four digits for three bytes */
    uint8_t buffer[4 * GROUP_LIMIT];
    while (size > 0) {
        size_t skipped = position % 3;
        size_t taken = min_u64(size, 3 * GROUP_LIMIT - skipped);
        size_t digits = divide_up(4 * (skipped + taken), 3);
        if (!read_stored(source, source->text_start + position / 3 * 4, digits, buffer, err))
            return false;
        if (!base64_decode_in_place(buffer, digits))
            return unreadable(err, "its embedded data is not valid base64");
        memcpy(out, buffer + skipped, taken);
        out += taken;
        position += taken;
        size -= taken;
    }
    return true;
}

bool source_read(const struct source *source, uint64_t offset, size_t size, void *out,
                 struct error *err)
{
    return source_check(source, offset, size, err) &&
           (source->base64 ? read_base64 : read_stored)(source, source->start + offset, size, out,
                                                        err);
}

bool source_load(const struct source *source, uint64_t offset, size_t size, struct bytes *out,
                 struct error *err)
{
    out->size = 0;
    if (!source_check(source, offset, size, err) || !bytes_reserve(out, size + 1, err) ||
        !source_read(source, offset, size, out->data, err))
        return false;
    out->data[size] = 0;
    out->size = size;
    return true;
}
