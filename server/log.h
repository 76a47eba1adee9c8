/* The log, on standard error. Every function is thread safe. Between log_start and log_stop it is
 * one JSON object a line, written by a thread of its own, so that a slow reader stalls nobody. */
#pragma once

#include <jansson.h>

#include "renderer/base/error.h"

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

void log_start(void);
/* Writes out what is waiting. */
void log_stop(void);

/* The message may hold users' bytes: they are escaped. */
void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2);

/* Adds the time and the level to an object's members. Takes over `fields`, which may be NULL. */
void log_record(enum log_level level, json_t *fields);
