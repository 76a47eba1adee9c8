/* A growable run of bytes on the heap. All zeros is the empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "renderer/base/error.h"

struct bytes {
    uint8_t *data; /* from malloc */
    size_t size;
    size_t capacity;
};

/* Makes room for `extra` more bytes after `size`. */
bool bytes_reserve(struct bytes *bytes, size_t extra, struct error *err);
/* The same, on huge pages if it is large: faulting small ones in takes longer than filling them. */
bool bytes_reserve_large(struct bytes *bytes, size_t extra, struct error *err);
bool bytes_append(struct bytes *bytes, const void *data, size_t size, struct error *err);
void bytes_free(struct bytes *bytes);

/* Appends all of a file, which may be a pipe. One past `limit` is ERROR_TOO_LARGE. */
bool bytes_load(const char *path, uint64_t limit, struct bytes *bytes, struct error *err);

/* 3 if the text starts with the mark that Windows puts before UTF-8; else 0. */
size_t byte_order_mark_size(const void *text, size_t size);
