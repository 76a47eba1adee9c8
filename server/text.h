#pragma once

#include <jansson.h>

/* A JSON string of any bytes. If they are not UTF-8, each one beyond ASCII becomes "?". */
json_t *text_to_json(const char *text);
