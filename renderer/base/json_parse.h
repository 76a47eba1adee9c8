/* JSON text as people save it, through jansson. */
#pragma once

#include <jansson.h>

#include "renderer/base/error.h"

/* Skips a byte-order mark and refuses NUL bytes. `flags` are jansson's, and `fault->position`
 * counts from the start of `data`. */
json_t *json_parse(const void *data, size_t size, size_t flags, json_error_t *fault);

/* Whether parsing stopped at NaN or Infinity, which Python writes but JSON does not have. */
bool json_fault_is_non_finite(const void *data, size_t size, const json_error_t *fault);

/* How many objects are open after the first `size` bytes. */
int json_object_depth(const char *text, size_t size);

/* Turns each NaN or Infinity into a string of the same length, so that the text parses and only
 * what needed that number is lost. */
void json_quote_non_finite(char *text, size_t size);

/* The most memory that jansson takes for a value, beside its text. */
enum { JSON_VALUE_BYTES = 256 };

/* It may count too many. */
size_t json_count_values(const void *data, size_t size);

/* Three bytes of text can make a value, so a file is checked before it is parsed.
 * Fails with ERROR_UNREADABLE. */
bool json_check_value_count(const void *data, size_t size, unsigned millions, struct error *err);
