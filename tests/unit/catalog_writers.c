/* Files that are caught half written. Run as root, these read the files of another account. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"
#include "tests/support/splat_files.h"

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

Test(catalog_writers, a_glb_that_is_held_open_is_incomplete_only_while_part_is_unfilled)
{
    struct splat_list splats = random_splats(2000, 0, 1);
    struct gltf_file gltf = {0};
    gltf_add(&gltf, &splats, GLTF_FLOATS);
    struct bytes whole = write_glb(&gltf);
    const char *const names[] = {"whole.glb", "zeros.glb", "hole.glb"};
    int writers[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        writers[i] = open(scratch_write(names[i], whole.data, whole.size), O_WRONLY);
    cr_assert_eq(pwrite(writers[1], (char[100]){0}, 100, (off_t)whole.size - 100), 100);
    cr_assert_eq(ftruncate(writers[2], (off_t)whole.size - 20000), 0);
    cr_assert_eq(pwrite(writers[2], "end", 3, (off_t)whole.size - 3), 3);

    struct catalog *catalog = SERVE(names[0], names[1], names[2]);
    cr_expect_eq(served_count(catalog, names[0]), splats.count);
    for (size_t i = 1; i < COUNT_OF(names); i++) {
        served_expect_error(catalog, ABOUT(names[i]), ERROR_UNREADABLE, "still being written");
        cr_assert_eq(write(writers[i], whole.data, whole.size), (ssize_t)whole.size);
        close(writers[i]);
        cr_expect_eq(served_count(catalog, names[i]), splats.count);
    }
    close(writers[0]);
    catalog_destroy(catalog);
    bytes_free(&whole);
    free(splats.items);
}

Test(catalog_writers, a_gltf_is_incomplete_while_its_buffer_is_being_filled)
{
    served_gltf("runs/a.gltf", "a.bin");
    const char *path = served_gltf_buffer("runs/a.bin", 1);
    int writer = open(path, O_WRONLY);
    cr_assert_eq(ftruncate(writer, 1000), 0);
    struct catalog *catalog = SERVE("runs");
    served_expect_error(catalog, ABOUT("runs/a.gltf"), ERROR_UNREADABLE, "still being written");
    close(writer);
    cr_expect_eq(served_count(catalog, "runs/a.gltf"), 1);
    catalog_destroy(catalog);
}

Test(catalog_writers, a_fresh_splat_file_whose_writer_is_unknown_has_a_notice)
{
    bool is_of_another_account = geteuid() == 0;
    served_splat("runs/fresh.splat", 100);
    served_splat("runs/old.splat", 100);
    cr_assert(scratch_run("chmod -R a+rX . && touch -d '-20 seconds' runs/fresh.splat && "
                          "touch -d '-2 minutes' runs/old.splat"));
    struct catalog *catalog = SERVE("runs");
    cr_expect_str_eq(served_member(catalog, "runs/fresh.splat", "notice"), "null");
    catalog_destroy(catalog);

    served_drop_privileges();
    catalog = SERVE("runs");
    const char *notice = served_member(catalog, "runs/fresh.splat", "notice");
    cr_expect_eq(strstr(notice, "still be growing") != NULL, is_of_another_account);
    cr_expect_str_eq(served_member(catalog, "runs/old.splat", "notice"), "null");
    catalog_destroy(catalog);
    served_regain_privileges();
}
