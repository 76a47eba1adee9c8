#include "server/cli/options.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/spelling.h"
#include "renderer/params/param_table.h"

enum { COUNT_LIMIT = 24 * 60 * 60 }; /* a day, for a time-out */

struct parser {
    enum command_id command;
    struct options *options;
    uint64_t given; /* a bit for each row of the table */
};

static bool parse_flag(const char *text, bool *flag, struct error *err)
{
    *flag = strcasecmp(text, "true") == 0 || strcmp(text, "1") == 0;
    if (*flag || strcasecmp(text, "false") == 0 || strcmp(text, "0") == 0)
        return true;
    return error_set(err, ERROR_INVALID, "\"%s\" is not true, false, 1 or 0", text);
}

static bool parse_size(const char *text, uint64_t *size, struct error *err)
{
    static const char prefixes[] = "KMGT";
    char *unit;
    double bytes = strtod(text, &unit);
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes = ldexp(bytes, 10 * (int)(prefix - prefixes + 1));
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || !(bytes >= 1 && bytes < 0x1p63))
        return error_set(err, ERROR_INVALID, "\"%s\" is not a size above 0, such as 512M or 1.5G",
                         text);
    *size = (uint64_t)bytes;
    return true;
}

static bool parse_count(const char *text, unsigned *count, struct error *err)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (*end || number < 1 || number > COUNT_LIMIT)
        return error_set(err, ERROR_INVALID, "\"%s\" is not a whole number from 1 to %d", text,
                         COUNT_LIMIT);
    *count = (unsigned)number;
    return true;
}

static bool parse_decibels(const char *text, double *decibels, struct error *err)
{
    char *end;
    *decibels = strtod(text, &end);
    if (*end || !(*decibels >= 0))
        return error_set(err, ERROR_INVALID, "\"%s\" is not a number from 0 up, or inf", text);
    return true;
}

static bool parse_part(const char *text, struct sweep_part *part, struct error *err)
{
    char *end;
    long index = strtol(text, &end, 10);
    long count = end > text && *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || index < 0 || index >= count || count > INT_MAX)
        return error_set(err, ERROR_INVALID,
                         "\"%s\" is not K/N with K from 0 to N - 1, such as 0/8 or 7/8", text);
    *part = (struct sweep_part){(int)index, (int)count};
    return true;
}

static bool store(const struct option_row *option, const char *text, struct options *options,
                  struct error *err)
{
    void *field = (char *)options + option->offset;
    switch (option->kind) {
    case OPTION_FLAG:
        return parse_flag(text, field, err);
    case OPTION_SIZE:
        return parse_size(text, field, err);
    case OPTION_COUNT:
        return parse_count(text, field, err);
    case OPTION_DECIBELS:
        return parse_decibels(text, field, err);
    case OPTION_PART:
        return parse_part(text, field, err);
    case OPTION_TEXT:
        *(const char **)field = text;
        break;
    }
    return true;
}

static uint64_t bit_of(const struct option_row *option)
{
    return (uint64_t)1 << (option - option_table);
}

/* Whether the first `length` bytes of `argument` are two dashes and `name`. */
static bool spells(const char *argument, size_t length, const char *name)
{
    return length == strlen(name) + 2 && argument[1] == '-' &&
           strncmp(argument + 2, name, length - 2) == 0;
}

static const struct option_row *find_option(const char *argument, size_t length)
{
    for (const struct option_row *option = option_table; option->name; option++)
        if (spells(argument, length, option->name) ||
            (length == 2 && argument[1] == option->letter))
            return option;
    return NULL;
}

static bool refuse_unknown(enum command_id command, const char *argument, size_t length,
                           struct error *err)
{
    for (int id = 0; id < PARAM_COUNT && (command == COMMAND_RENDER || command == COMMAND_EVAL);
         id++)
        if (spells(argument, length, param_table[id].name))
            return error_set(err, ERROR_INVALID, "a frame parameter has no dashes: write %s=VALUE",
                             param_table[id].name);
    char typed[64];
    snprintf(typed, sizeof typed, "%.*s", (int)length, argument);
    struct spelling spelling = {.typed = typed + strspn(typed, "-")};
    for (const struct option_row *option = option_table; option->name; option++)
        if (option_applies(option, command))
            spelling_offer(&spelling, option->name);
    if (spelling.nearest)
        return error_set(err, ERROR_INVALID, "there is no option %s; did you mean --%s?", typed,
                         spelling.nearest);
    return error_set(err, ERROR_INVALID, "there is no option %s", typed);
}

/* Takes the option at `*cursor`, and moves the cursor on if its value is the next argument. */
static bool parse_option(struct parser *parser, char ***cursor, struct error *err)
{
    const char *argument = **cursor;
    size_t length = strcspn(argument, "=");
    const struct option_row *option = find_option(argument, length);
    if (!option)
        return refuse_unknown(parser->command, argument, length, err);
    if (!option_applies(option, parser->command))
        return error_set(err, ERROR_INVALID, "--%s belongs to another command", option->name);
    if (parser->given & bit_of(option))
        return error_set(err, ERROR_INVALID, "--%s is given twice", option->name);
    parser->given |= bit_of(option);

    const char *value = "true";
    if (argument[length])
        value = argument + length + 1;
    else if (option->kind != OPTION_FLAG)
        value = *++*cursor;
    /* A script whose variable is unset must not have the next option taken as the value. */
    if (!value || !*value || (!argument[length] && strncmp(value, "--", 2) == 0))
        return error_set(err, ERROR_INVALID, "--%s needs a value: %s", option->name,
                         option->argument ? option->argument : "true or false");
    return store(option, value, parser->options, err) || error_prefix(err, "--%s", option->name);
}

static bool read_environment(const struct parser *parser, struct error *err)
{
    for (const struct option_row *option = option_table; option->name; option++) {
        if (!option->variable || !option_applies(option, parser->command) ||
            (parser->given & bit_of(option)))
            continue;
        const char *value = getenv(option->variable);
        if (value && *value && !store(option, value, parser->options, err))
            return error_prefix(err, "%s", option->variable);
    }
    return true;
}

bool options_parse(enum command_id command, char **arguments, struct options *options,
                   struct error *err)
{
    *options = (struct options){.operands = arguments};
    struct parser parser = {.command = command, .options = options};
    bool options_ended = false;
    for (char **cursor = arguments; *cursor; cursor++) {
        if (options_ended || **cursor != '-')
            options->operands[options->operand_count++] = *cursor;
        else if (strcmp(*cursor, "--") == 0)
            options_ended = true;
        else if (!parse_option(&parser, &cursor, err))
            return false;
    }
    return options->help || options->version || read_environment(&parser, err);
}
