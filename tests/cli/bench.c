/* That the benchmark runs and reports; never how fast anything is. */
#include <criterion/criterion.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/cli/shell.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(bench, .timeout = 300);

/* Gives all that it printed, and then its exit status. */
static const char *run_bench(const char *arguments)
{
    cr_assert(
        scratch_run("mkdir -p tmp; TMPDIR=tmp \"$RELIGHTD-bench\" --size 32x24 --seconds 0.01 "
                    "--clients 2 %s >printed 2>&1; echo \"exit $?\" >>printed; rmdir tmp",
                    arguments),
        "it left files behind");
    return scratch_read(scratch_path("printed"), NULL);
}

Test(bench, the_chosen_rows_are_measured_on_a_scene_from_a_file)
{
    served_splat("one.splat", 1);
    const char *printed = run_bench("--rows 'start,captured,l*t,command' one.splat");
    const char *const words[] = {"one.splat: 1 splats, 8 views",
                                 "first PNG",
                                 "\ncaptured ",
                                 "\nlight ",
                                 "encode.gather",
                                 "libpng at its defaults",
                                 "one frame from",
                                 "exit 0"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        assert_holds(printed, words[i]);
    cr_expect_null(strstr(printed, "nan"), "%s", printed);
    cr_expect_null(strstr(printed, "jpeg"), "%s", printed);
}

Test(bench, a_scene_that_cannot_be_shown_fails_in_the_daemons_words)
{
    scratch_write("empty.ply", "", 0);
    const char *printed = run_bench("--rows start empty.ply");
    assert_holds(printed, "FAILED");
    assert_holds(printed, "is empty");
    assert_holds(printed, "exit 1");
}

Test(bench, an_unknown_row_is_wrong_usage)
{
    const char *printed = run_bench("--rows nonsense");
    assert_holds(printed, "no row matches nonsense");
    assert_holds(printed, "exit 2");
}
