#include "renderer/base/bytes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "renderer/base/numbers.h"

/* From here on the C library maps fresh memory for each allocation. */
#define LEAST_MAPPED (32 * MIB)

bool bytes_reserve(struct bytes *bytes, size_t extra, struct error *err)
{
    if (extra <= bytes->capacity - bytes->size)
        return true;
    if (extra > SIZE_MAX / 2 - bytes->size)
        return error_out_of_memory(err);
    size_t capacity = max_u64(bytes->size + extra, bytes->capacity + bytes->capacity / 2);
    uint8_t *data = realloc(bytes->data, capacity);
    if (!data)
        return error_out_of_memory(err);
    bytes->data = data;
    bytes->capacity = capacity;
    return true;
}

bool bytes_reserve_large(struct bytes *bytes, size_t extra, struct error *err)
{
    if (!bytes_reserve(bytes, extra, err))
        return false;
    size_t into_page = (uintptr_t)bytes->data % (size_t)getpagesize();
    if (bytes->capacity >= LEAST_MAPPED)
        madvise(bytes->data - into_page, into_page + bytes->capacity, MADV_HUGEPAGE);
    return true;
}

bool bytes_append(struct bytes *bytes, const void *data, size_t size, struct error *err)
{
    if (size == 0)
        return true;
    if (!bytes_reserve(bytes, size, err))
        return false;
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return true;
}

void bytes_free(struct bytes *bytes)
{
    free(bytes->data);
    *bytes = (struct bytes){0};
}

static bool read_to_end(int fd, uint64_t limit, struct bytes *bytes, struct error *err)
{
    for (;;) {
        if (!bytes_reserve(bytes, MIB, err))
            return false;
        ssize_t size = read(fd, bytes->data + bytes->size, MIB);
        if (size <= 0)
            return size == 0 || error_set_errno(err, "cannot be read");
        bytes->size += (size_t)size;
        if (bytes->size > limit)
            return error_set(err, ERROR_TOO_LARGE, "the file is past the limit of %llu MiB",
                             (unsigned long long)(limit / MIB));
    }
}

bool bytes_load(const char *path, uint64_t limit, struct bytes *bytes, struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set_errno(err, "cannot be opened");
    bool loaded = read_to_end(fd, limit, bytes, err);
    close(fd);
    return loaded;
}

size_t byte_order_mark_size(const void *text, size_t size)
{
    static const uint8_t mark[] = {0xEF, 0xBB, 0xBF};
    return size >= sizeof mark && memcmp(text, mark, sizeof mark) == 0 ? sizeof mark : 0;
}
