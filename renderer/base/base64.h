#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Leaves the bytes at the start of `text`, which has no padding but room for its count rounded up
 * to four. False if it holds anything but base64's digits. */
bool base64_decode_in_place(uint8_t *text, size_t count);
