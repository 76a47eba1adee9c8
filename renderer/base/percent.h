#pragma once

#include <stddef.h>

/* Decodes a URL's %XX escapes in place, and returns the new size. A bad escape stands for itself.
 * `plus` is what a plus sign means: a space in a query, and itself in a path. */
size_t percent_decode(char *text, size_t size, char plus);
