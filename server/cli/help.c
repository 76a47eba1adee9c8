#include "server/cli/help.h"

#include <stdio.h>
#include <string.h>

#include "renderer/params/param_value.h"

enum { LINE_WIDTH = 80, OPTION_INDENT = 8, PARAM_INDENT = 18 };

/* Goes on from `column`, with lines that start at `indent`, and ends the last line. */
static void print_wrapped(const char *text, int column, int indent)
{
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = column > indent ? 1 : indent - column;
        column += printf("%*s%.*s", gap, "", length, text);
        text += length + strspn(text + length, " ");
    }
    putchar('\n');
}

static void print_option(const struct option_row *option)
{
    printf("  ");
    if (option->letter)
        printf("-%c, ", option->letter);
    printf("--%s", option->name);
    if (option->argument)
        printf(" %s", option->argument);
    if (option->variable)
        printf("  [%s]", option->variable);
    putchar('\n');
    print_wrapped(option->help, 0, OPTION_INDENT);
}

static void print_params(void)
{
    printf("\nParameters (angles are radians, or 45deg; the manual page has the ranges):\n");
    for (const struct param *param = param_table; param < param_table + PARAM_COUNT; param++) {
        print_wrapped(param->help, printf("  %s", param->name), PARAM_INDENT);
        if (param->words) {
            char range[RANGE_TEXT_SIZE];
            param_range_text(param, range);
            print_wrapped(range, printf("%*sTakes", PARAM_INDENT, ""), PARAM_INDENT);
        }
    }
}

void help_print(enum command_id id)
{
    const struct command *command = &commands[id];
    printf("Usage: relightd %s\n", command->synopsis);
    if (id == COMMAND_SERVE) {
        printf("       relightd COMMAND ...\n\nCommands (each has its own --help):\n");
        for (int other = 0; other < COMMAND_COUNT; other++)
            printf("  %-9s %s\n", commands[other].name, commands[other].summary);
    }
    putchar('\n');
    print_wrapped(command->description, 0, 0);

    printf("\nOptions:\n");
    for (const struct option_row *option = option_table; option->name; option++)
        if (option_applies(option, id))
            print_option(option);
    if (id == COMMAND_RENDER)
        print_params();

    printf("\nExamples:\n");
    for (const char *const *example = command->examples; *example; example++)
        printf("  %s\n", *example);
}
