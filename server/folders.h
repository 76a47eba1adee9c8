#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Makes a folder and those above it, as `mkdir -p` does. A failure sets errno. */
bool folders_make(const char *folder, mode_t mode);
