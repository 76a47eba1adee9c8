#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/cli/help.h"
#include "server/cli/terminal.h"
#include "server/version.h"

enum { EXIT_USAGE = 2 };

/* Steps past the command's name, if one was given. */
static enum command_id take_command(char ***arguments)
{
    for (int id = 0; id < COMMAND_COUNT && **arguments; id++) {
        if (strcmp(**arguments, commands[id].name) == 0) {
            ++*arguments;
            return id;
        }
    }
    return COMMAND_SERVE;
}

static bool run(enum command_id id, char **arguments, struct error *err)
{
    const struct command *command = &commands[id];
    struct options options;
    if (!options_parse(id, arguments, &options, err))
        return false;
    if (options.help)
        help_print(id);
    else if (options.version)
        printf("relightd %s (build %s)\n", RELIGHTD_VERSION, build_id);
    else if (options.operand_count < command->min_operands ||
             options.operand_count > command->max_operands)
        return error_set(err, ERROR_INVALID, "usage: relightd %s", command->synopsis);
    else if (!command->run(&options, err))
        return false;
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           error_set_errno(err, "cannot write the output");
}

int main(int argc, char **argv)
{
    char **arguments = argv + (argc > 0);
    enum command_id id = take_command(&arguments);
    struct error err = {0};
    if (run(id, arguments, &err))
        return EXIT_SUCCESS;
    terminal_say("%s", err.message);
    if (err.kind != ERROR_INVALID)
        return EXIT_FAILURE;
    fprintf(stderr, "See relightd %s --help.\n", commands[id].name);
    return EXIT_USAGE;
}
