#include "renderer/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

__attribute__((format(printf, 3, 0))) static void describe(struct error *err, enum error_kind kind,
                                                           const char *format, va_list arguments)
{
    err->kind = kind;
    err->field[0] = '\0';
    vsnprintf(err->message, sizeof err->message, format, arguments);
}

static void append_cause(struct error *err, const char *cause)
{
    size_t used = strlen(err->message);
    snprintf(err->message + used, sizeof err->message - used, ": %.*s",
             (int)(sizeof err->message - used), cause);
}

static enum error_kind kind_of_errno(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
        return ERROR_NOT_FOUND;
    case ENOMEM:
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return ERROR_MEMORY;
    default:
        return ERROR_SYSTEM;
    }
}

bool error_set(struct error *err, enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(err, kind, format, arguments);
    va_end(arguments);
    return false;
}

bool error_set_field(struct error *err, const char *field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    describe(err, ERROR_INVALID, format, arguments);
    va_end(arguments);
    snprintf(err->field, sizeof err->field, "%s", field);
    return false;
}

bool error_set_errno(struct error *err, const char *format, ...)
{
    int number = errno;
    va_list arguments;
    va_start(arguments, format);
    describe(err, kind_of_errno(number), format, arguments);
    va_end(arguments);
    char text[128];
    append_cause(err, strerror_r(number, text, sizeof text));
    return false;
}

bool error_out_of_memory(struct error *err)
{
    return error_set(err, ERROR_MEMORY, "the host is out of memory");
}

bool error_prefix(struct error *err, const char *format, ...)
{
    struct error cause = *err;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(err->message, sizeof err->message, format, arguments);
    va_end(arguments);
    append_cause(err, cause.message);
    return false;
}
