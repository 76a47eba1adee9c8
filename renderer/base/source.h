/* A run of bytes to decode: a part of a file, or memory. Reading is safe from several threads. */
#pragma once

#include "renderer/base/bytes.h"

struct source {
    int fd;
    const uint8_t *memory; /* if not NULL, used instead of the file */
    uint64_t start;
    uint64_t size;
    bool base64; /* then `start` and `size` count decoded bytes */
    uint64_t text_start;
    bool is_whole; /* known to be, so that zeros in it are data and not a hole */
};

/* The source borrows `fd`. */
bool source_of_file(int fd, struct source *source, struct error *err);
struct source source_of_bytes(const struct bytes *bytes);
/* The bytes that `text` spells, decoded as they are read. The text has no padding. */
struct source source_of_base64(const struct source *text);

/* These call the file incomplete if it ends before offset + size. */
bool source_check(const struct source *source, uint64_t offset, uint64_t size, struct error *err);
bool source_slice(const struct source *source, uint64_t offset, uint64_t size, struct source *part,
                  struct error *err);
bool source_read(const struct source *source, uint64_t offset, size_t size, void *out,
                 struct error *err);
/* Replaces the content of `out`, and puts a zero byte after it. */
bool source_load(const struct source *source, uint64_t offset, size_t size, struct bytes *out,
                 struct error *err);

/* Sets ERROR_UNREADABLE and is false. */
#define unreadable(err, ...) (error_set(err, ERROR_UNREADABLE, __VA_ARGS__), false)

#define COPY_ADVICE "wait until it has been written, or copy it again"

/* The same, for a file that was cut short; `where` completes "it ends ...". */
static inline bool incomplete(struct error *err, const char *where)
{
    return unreadable(err, "the file is incomplete: it ends %s; " COPY_ADVICE, where);
}

/* Decompressors cannot tell a stream that was cut short from one that is wrong. */
static inline bool damaged(struct error *err, const char *what)
{
    return unreadable(err, "the file is incomplete or damaged: %s; " COPY_ADVICE, what);
}
