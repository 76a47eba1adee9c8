/* Errors are values. Only the HTTP layer and the command line turn a kind into a status. */
#pragma once

#include <stdbool.h>

enum error_kind {
    ERROR_NONE,
    ERROR_INVALID,      /* a bad parameter or option */
    ERROR_UNAUTHORIZED, /* no valid token */
    ERROR_FORBIDDEN,
    ERROR_NOT_FOUND,
    ERROR_PRECONDITION, /* If-Match or If-None-Match does not hold */
    ERROR_TOO_LARGE,    /* a body or upload past its limit */
    ERROR_UNREADABLE,   /* a scene, map or camera file that cannot be used */
    ERROR_THROTTLED,    /* this user has too much waiting */
    ERROR_BUSY,         /* the server has too much waiting, or is stopping */
    ERROR_MEMORY,       /* does not fit in memory or on disk */
    ERROR_DEVICE,       /* no usable Vulkan device, or it was lost */
    ERROR_SYSTEM,
    ERROR_CANCELLED,
};

struct error {
    enum error_kind kind;
    char field[64];     /* the parameter at fault, or empty */
    char message[1024]; /* may quote users' bytes: escape it for wherever it is shown */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* All of these return false, so that a failing function can end in `return error_set(...)`. */
bool error_set(struct error *err, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
/* ERROR_INVALID, blaming one parameter. */
bool error_set_field(struct error *err, const char *field, const char *format, ...) PRINTF_LIKE(3);
/* Takes the kind from errno and appends ": " and its text. */
bool error_set_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2);
bool error_out_of_memory(struct error *err);
/* Puts context, such as a file's name, and ": " before the message. */
bool error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);
