/* Two ways to tell files apart. A stamp is cheap and says whether a file may have changed on this
 * host. A digest follows the bytes alone, so it is the same on every host. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "renderer/base/error.h"

/* Folds one file into a stamp; `status` is NULL for one that is missing. */
uint64_t stamp_add(uint64_t stamp, const struct stat *status);

uint64_t digest_add(uint64_t digest, const void *data, size_t size);
bool digest_add_file(uint64_t *digest, int fd, struct error *err);
