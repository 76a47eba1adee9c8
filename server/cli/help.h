#pragma once

#include "server/cli/commands.h"

/* Prints one command's --help. That of `serve`, the default, also lists the others. */
void help_print(enum command_id id);
