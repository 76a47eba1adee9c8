/* What the C library leaves to its callers. A failure sets errno. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Makes a folder and those above it, as `mkdir -p` does. */
bool folders_make(const char *folder, mode_t mode);

/* A path that leads to what a descriptor has open. */
struct descriptor_path {
    char text[32];
};

struct descriptor_path descriptor_path(int fd);

bool write_all(int fd, const void *data, size_t size);
