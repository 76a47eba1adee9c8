/* The log, on standard error. Every function is thread safe. Between log_start and log_stop it is
 * one JSON object a line, written by a thread of its own, so that a slow reader stalls nobody. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "renderer/base/error.h"

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

enum { LOG_TEXT_SIZE = 2048 }; /* a line has room for two such texts, however escaped */

void log_start(void);
/* Writes out what is waiting. */
void log_stop(void);

/* The message may hold users' bytes: they are escaped. */
void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2);

/* A line of several members. Keys are plain ASCII. */
struct log_line {
    size_t size;
    char text[16 * LOG_TEXT_SIZE];
};

void log_begin(struct log_line *line, enum log_level level);
void log_text(struct log_line *line, const char *key, const char *text);
void log_count(struct log_line *line, const char *key, uint64_t count);
void log_ms(struct log_line *line, const char *key, double ms);
void log_end(struct log_line *line);
