/* What the fuzz targets of the scene readers share. */
#pragma once

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "renderer/scene/formats/format.h"

/* An input may hold several files, with this between them. The first is the one that is read, and
 * it names each of the others by a name that starts with its index, counted from 0. */
#define FILE_SEPARATOR "<next file>"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct fuzz_run {
    const uint8_t *data;
    size_t size;
    uint32_t count;
    atomic_uint received;
};

static inline int open_part(const struct fuzz_run *run, int index)
{
    const uint8_t *start = run->data;
    const uint8_t *end = run->data + run->size;
    const uint8_t *next = NULL;
    for (; (next = memmem(start, end - start, FILE_SEPARATOR, strlen(FILE_SEPARATOR))) && index > 0;
         index--)
        start = next + strlen(FILE_SEPARATOR);
    if (index != 0)
        return -1;
    int fd = memfd_create("input", 0);
    ssize_t size = (next ? next : end) - start;
    if (write(fd, start, size) != size)
        abort();
    return fd;
}

static inline int open_named_part(void *context, const char *name, struct error *err)
{
    error_set(err, ERROR_NOT_FOUND, "there is no such file");
    return open_part(context, name[0] - '0' + 1);
}

static inline bool begin_checked(void *context, const struct splat_header *header,
                                 struct error *err)
{
    if (header->count == 0 || header->count > SPLAT_LIMIT || header->sh_degree > SH_DEGREE_LIMIT)
        abort();
    ((struct fuzz_run *)context)->count = header->count;
    return header->count <= 20000 || unreadable(err, "a large scene would only slow the search");
}

static inline void put_checked(void *context, uint32_t first, const struct splat *splats,
                               uint32_t count)
{
    struct fuzz_run *run = context;
    volatile float last = splats[count - 1].opacity;
    (void)last;
    if (first + count > run->count)
        abort();
    atomic_fetch_add(&run->received, count);
}

static inline int lowest_free_descriptor(void)
{
    int fd = dup(STDERR_FILENO);
    close(fd);
    return fd;
}

static inline int fuzz_reader(bool (*read)(const struct scene_input *, struct error *),
                              const uint8_t *data, size_t size)
{
    struct fuzz_run run = {.data = data, .size = size};
    struct scene_file file = {.fd = open_part(&run, 0),
                              .name = "input",
                              .open_sibling = open_named_part,
                              .context = &run};
    struct scene_input input = {
        .file = &file,
        .sink = &(struct splat_sink){.context = &run, .begin = begin_checked, .put = put_checked}};
    struct error err = {0};
    int free_before = lowest_free_descriptor();
    bool done = source_of_file(file.fd, &input.source, &err) && read(&input, &err);
    bool sound = done ? run.count > 0 && atomic_load(&run.received) == run.count
                      : err.kind != ERROR_NONE && err.message[0];
    if (!sound || lowest_free_descriptor() != free_before || close(file.fd) != 0)
        abort();
    return 0;
}
