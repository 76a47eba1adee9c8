#pragma once

#include <jansson.h>

/* A JSON string of any bytes. If they are not UTF-8, each one beyond ASCII becomes "?". */
json_t *text_to_json(const char *text);

enum { MS_TEXT_SIZE = 32 };

/* As "%.3f" of a duration, several times faster. Returns `text`. */
const char *text_of_ms(double ms, char text[MS_TEXT_SIZE]);
