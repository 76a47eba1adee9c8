/* The daemon's log: one JSON object a line on standard error. Every function is thread safe. */
#pragma once

#include "renderer/base/error.h"

enum log_level { LOG_LEVEL_INFO, LOG_LEVEL_WARNING, LOG_LEVEL_ERROR };

/* The message may hold users' bytes: they are escaped. */
void log_message(enum log_level level, const char *format, ...) PRINTF_LIKE(2);
