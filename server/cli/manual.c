#include "server/cli/manual.h"

#include <stdio.h>
#include <string.h>

#include "renderer/params/param_value.h"
#include "server/cli/commands.h"
#include "server/version.h"

/* Keeps text from being read as a request, and its dashes and quotes as they are typed. What
 * stands between backquotes is set in bold. */
static void print_text(const char *text)
{
    bool bold = false;
    printf("\\&");
    for (; *text; text++) {
        bold ^= *text == '`';
        if (*text == '`')
            printf("\\f%c", bold ? 'B' : 'R');
        else if (*text == '\\')
            printf("\\e");
        else if (*text == '-')
            printf("\\-");
        else if (*text == '\'')
            printf("\\(aq");
        else
            putchar(*text);
    }
}

static void print_between(const char *before, const char *text, const char *after)
{
    printf("%s", before);
    print_text(text);
    printf("%s", after);
}

static void print_option(const struct option_row *option)
{
    printf(".TP\n");
    if (option->letter)
        printf("\\fB\\-%c\\fR, ", option->letter);
    print_between("\\fB\\-\\-", option->name, "\\fR");
    if (option->argument)
        print_between(" \\fI", option->argument, "\\fR");
    print_between("\n", option->help, "\n");
    if (option->variable)
        printf("Also\n.BR %s .\n", option->variable);
}

static void print_command(enum command_id id)
{
    const struct command *command = &commands[id];
    printf(".SS %s\n", command->name);
    print_between("", command->description, "\n.PP\n.RS 4\n.EX\n");
    for (const char *const *example = command->examples; *example; example++)
        print_between("", *example, "\n");
    printf(".EE\n.RE\n.nh\n");
    for (const struct option_row *option = option_table; option->name; option++)
        if (option_applies(option, id) && !option_applies(option, COMMAND_MANUAL))
            print_option(option);
}

static void print_param(const struct param *param)
{
    char range[RANGE_TEXT_SIZE];
    param_range_text(param, range);
    printf(".TP\n.B %s\n", param->name);
    print_between("", param->help, "\n");
    print_between("Takes ", range, ".\n");
    if (param->default_note || param->initial)
        print_between("Default: ", param->default_note ? param->default_note : param->initial,
                      ".\n");
}

void manual_print(void)
{
    printf(".TH RELIGHTD 1 \"\" \"relightd " RELIGHTD_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
           ".SH NAME\n"
           "relightd \\- render and relight Gaussian splat scenes, over HTTP or to files\n"
           ".SH SYNOPSIS\n.nf\n");
    for (int id = 0; id < COMMAND_COUNT; id++)
        print_between("\\fBrelightd\\fR ", commands[id].synopsis, "\n");

    printf(".fi\n.SH DESCRIPTION\n"
           "relightd holds one headless Vulkan device and turns Gaussian splat scenes into\n"
           "images, as they were captured or under new light.\n"
           "Every command takes \\fB\\-\\-help\\fR and \\fB\\-\\-version\\fR.\n"
           "An option wins over its environment variable.\n"
           "The K, M, G and T of a size are powers of 1024.\n"
           ".SH COMMANDS\n");
    for (int id = 0; id < COMMAND_COUNT; id++)
        print_command(id);

    printf(".SH FRAME PARAMETERS\n"
           "The same names serve \\fBrender\\fR, the query and JSON.\n"
           "Angles are radians; 45deg also works. Vectors are 1,2,3 and colours are RRGGBB.\n");
    for (int id = 0; id < PARAM_COUNT; id++)
        print_param(&param_table[id]);

    printf(".SH EXIT STATUS\n"
           "0 for success, 1 for a failure, and 2 for wrong usage.\n"
           ".SH SEE ALSO\n"
           "The pages in \\fIshare/doc/relightd\\fR, and a running server's\n"
           "\\fI/v1/openapi.json\\fR.\n");
}
