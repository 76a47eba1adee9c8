/* Files that are caught half written. Run as root, these read the files of another account. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(catalog_writers, .timeout = 60);

enum { ROW = 32 };

Test(catalog_writers, a_splat_file_is_incomplete_until_its_writer_closes_it)
{
    const char *rows = scratch_read(served_splat("whole.splat", 100), NULL);
    const char *path = scratch_write("runs/a.splat", "", 0);
    cr_assert(scratch_run("chmod -R a+rX ."));
    int writer = open(path, O_WRONLY);
    served_drop_privileges();
    struct catalog *catalog = SERVE("runs");
    served_ids(catalog, CATALOG_SCENE);

    cr_assert_eq(write(writer, rows, 50 * ROW), 50 * ROW);
    usleep(800 * 1000);
    served_expect_error(catalog, ABOUT("runs/a.splat"), ERROR_UNREADABLE, "still being written");
    close(writer);
    cr_expect_eq(served_count(catalog, "runs/a.splat"), 50);
    catalog_destroy(catalog);
    served_regain_privileges();
}

Test(catalog_writers, a_writer_that_began_before_the_server_is_known_by_its_whole_blocks)
{
    int writer = open(served_splat("runs/stalled.splat", 4096 / ROW), O_WRONLY);
    served_splat("runs/finished.splat", 100);
    cr_assert(scratch_run("chmod -R a+rX . && touch -d '-2 seconds' runs/*"));
    served_drop_privileges();
    struct catalog *catalog = SERVE("runs");
    served_expect_error(catalog, ABOUT("runs/stalled.splat"), ERROR_UNREADABLE, "being written");
    cr_expect_eq(served_count(catalog, "runs/finished.splat"), 100);
    close(writer);
    cr_expect_eq(served_count(catalog, "runs/stalled.splat"), 4096 / ROW);
    catalog_destroy(catalog);
    served_regain_privileges();
}

Test(catalog_writers, a_preallocated_file_is_incomplete_until_it_is_filled)
{
    size_t size;
    const char *whole = scratch_read(served_ply("whole.ply", 500), &size);
    int writer = open(scratch_write("a.ply", whole, size / 2), O_WRONLY);
    cr_assert_eq(ftruncate(writer, (off_t)size), 0);
    struct catalog *catalog = SERVE("a.ply");
    served_expect_error(catalog, ABOUT("a.ply"), ERROR_UNREADABLE, "incomplete");
    cr_assert_eq(write(writer, whole, size), (ssize_t)size);
    close(writer);
    cr_expect_eq(served_count(catalog, "a.ply"), 500);
    catalog_destroy(catalog);
}
