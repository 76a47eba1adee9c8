/* A folder and some memory that last as long as one test. Every function asserts. */
#pragma once

#include <stddef.h>

#include "renderer/base/error.h"

const char *scratch_text(const char *format, ...) PRINTF_LIKE(1);
/* A name in the test's own temporary folder. */
const char *scratch_path(const char *name);
/* These write a file there, making its folders, and give its path. */
const char *scratch_write(const char *name, const void *data, size_t size);
const char *scratch_write_text(const char *name, const char *text);
/* Reads any file, and puts a terminator after it. `size` may be NULL. */
const char *scratch_read(const char *path, size_t *size);
/* Runs a shell command in the folder, and returns whether it succeeded. */
bool scratch_run(const char *format, ...) PRINTF_LIKE(1);
