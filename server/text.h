#pragma once

#include <jansson.h>

/* A JSON string of any bytes. If they are not UTF-8, they are made ASCII. */
json_t *text_to_json(const char *text);

/* Replaces with "?" what could command a terminal: control characters, those of U+0080 to U+009F
 * too, and bytes that are not UTF-8. */
void text_make_printable(char *text);

/* Replaces each byte beyond ASCII with "?". */
void text_make_ascii(char *text);

enum { NOTICE_SIZE = 1024 };

/* Joins one more message to a notice, as far as it fits. Accepts NULL and "". */
void notice_add(char notice[NOTICE_SIZE], const char *message);

enum { MS_TEXT_SIZE = 32 };

/* As "%.3f" of a duration, several times faster. Returns `text`. */
const char *text_of_ms(double ms, char text[MS_TEXT_SIZE]);
