#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/spelling.h"
#include "server/cli/help.h"
#include "server/cli/terminal.h"
#include "server/version.h"

enum { EXIT_USAGE = 2 };

/* A bare word that is no file would be taken for a PATH to serve. */
static bool check_first_word(const char *word, struct error *err)
{
    if (*word == '-' || strpbrk(word, "/:.") || access(word, F_OK) == 0)
        return true;
    struct spelling spelling = {.typed = word};
    for (int id = 0; id < COMMAND_COUNT; id++)
        spelling_offer(&spelling, commands[id].name);
    spelling_offer(&spelling, "--help");
    spelling_offer(&spelling, "--version");
    return !spelling.nearest ||
           error_set(err, ERROR_INVALID, "%s is neither a command nor a PATH; did you mean %s?",
                     word, spelling.nearest);
}

/* Steps past the command's name. Where there is none, `id` is left as it is. */
static bool take_command(char ***arguments, enum command_id *id, struct error *err)
{
    const char *word = **arguments;
    if (!word)
        return true;
    for (int named = 0; named < COMMAND_COUNT; named++) {
        if (strcmp(word, commands[named].name) == 0) {
            ++*arguments;
            *id = named;
            return true;
        }
    }
    return check_first_word(word, err);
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
    enum command_id id = COMMAND_SERVE;
    struct error err = {0};
    if (take_command(&arguments, &id, &err) && run(id, arguments, &err))
        return EXIT_SUCCESS;
    terminal_say("%s", err.message);
    if (err.kind != ERROR_INVALID)
        return EXIT_FAILURE;
    if (id == COMMAND_SERVE)
        fprintf(stderr, "See relightd --help.\n");
    else
        fprintf(stderr, "See relightd %s --help.\n", commands[id].name);
    return EXIT_USAGE;
}
