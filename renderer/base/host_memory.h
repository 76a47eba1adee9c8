#pragma once

#include <stdint.h>

/* In bytes: the machine's, or the container's limit where that is lower. The limit is read from the
 * files under `root`, which is "" for this machine. */
uint64_t host_memory_size(const char *root);
