/* Runs the manual's examples: the code blocks whose opening fence ends in "test". */
#include "tests/cli/shell.h"

TestSuite(examples, .timeout = CLI_TEST_SECONDS);

/* A page's blocks share one folder, which starts with a scene named garden. */
static void run_examples(const char *page, const char *language, const char *interpreter)
{
    const char *fence = scratch_text("```%s test\n", language);
    const char *text = strstr(scratch_read(page, NULL), fence);
    cr_assert_not_null(text, "%s has no %s example", page, language);
    write_scene_folder("garden");
    for (; text; text = strstr(text, fence)) {
        text += strlen(fence);
        scratch_write("example", text, (size_t)(strstr(text, "\n```") + 1 - text));
        succeeds(scratch_text("%s example", interpreter));
    }
}

Test(examples, of_the_command_line)
{
    run_examples("docs/cli.md", "sh", "bash -eo pipefail");
}

Test(examples, of_image_tests_in_the_shell)
{
    run_examples("docs/testing.md", "sh", "bash -eo pipefail");
}

Test(examples, of_image_tests_in_python)
{
    run_examples("docs/testing.md", "python", "/usr/bin/python3");
}

Test(examples, of_the_recipes_in_the_shell)
{
    run_examples("docs/recipes.md", "sh", "bash -eo pipefail");
}

Test(examples, of_the_recipes_in_python)
{
    run_examples("docs/recipes.md", "python", "/usr/bin/python3");
}
