/* JSON in requests and camera files. */
#pragma once

#include <jansson.h>

/* As json_parse(), but refuses repeated keys, and every number becomes a real. */
json_t *json_text_parse(const void *data, size_t size, json_error_t *fault);

/* Reads a list of numbers, or a list of rows of equal length. Returns how many there are, or 0 if
 * it is anything else or they are more than `limit`. */
size_t json_read_numbers(const json_t *list, double *numbers, size_t limit);

/* NULL without memory. */
json_t *json_from_numbers(const double *numbers, size_t count);
