#pragma once

#include "server/cli/options.h"

/* ERROR_INVALID means wrong usage. */
typedef bool command_body(const struct options *options, struct error *err);

struct command {
    const char *name;
    const char *synopsis; /* what follows "relightd" */
    const char *summary;
    const char *description;
    const char *const *examples; /* ends with NULL */
    size_t min_operands, max_operands;
    command_body *run;
};

/* Indexed by enum command_id. */
extern const struct command commands[COMMAND_COUNT];

command_body command_render, command_info, command_compare, command_eval;
