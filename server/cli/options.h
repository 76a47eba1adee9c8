/* One row defines an option for the command line, the environment, --help and the manual page. */
#pragma once

#include "server/server.h"

enum command_id {
    COMMAND_SERVE,
    COMMAND_RENDER,
    COMMAND_INFO,
    COMMAND_COMPARE,
    COMMAND_EVAL,
    COMMAND_DEVICES,
    COMMAND_MANUAL,
    COMMAND_COUNT
};

/* One of `count` consecutive stretches of a sweep, counted from 0. */
struct sweep_part {
    int index, count;
};

/* Text is NULL, and numbers are 0, where an option was not given. */
struct options {
    struct server_config server; /* without `paths`; other commands share its device options */
    const char *output;
    const char *query;
    const char *cameras;
    struct sweep_part part;
    double min_psnr;
    const char *diff, *background;
    const char *photos;
    unsigned every;
    bool help, version;
    char **operands; /* the arguments that are not options */
    size_t operand_count;
};

enum option_kind {
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* const char * */
    OPTION_SIZE,     /* uint64_t */
    OPTION_COUNT,    /* unsigned, from 1 */
    OPTION_DECIBELS, /* double */
    OPTION_PART,     /* struct sweep_part */
};

struct option_row {
    const char *name; /* without the dashes */
    char letter;      /* of the short form, or 0 */
    enum option_kind kind;
    size_t offset;        /* in struct options */
    unsigned commands;    /* a bit for each command that takes it */
    const char *argument; /* NULL for a flag */
    const char *variable; /* in the environment, or NULL */
    const char *help;
};

/* Ends with a row whose name is NULL. */
extern const struct option_row option_table[];

static inline bool option_applies(const struct option_row *option, enum command_id command)
{
    return (option->commands >> command & 1) != 0;
}

/* Reads `arguments`, which ends with NULL, then the environment for what they leave open. The
 * operands are moved to the front of `arguments`. Every failure is ERROR_INVALID. */
bool options_parse(enum command_id command, char **arguments, struct options *options,
                   struct error *err);
