#include <criterion/criterion.h>

#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(catalog_versions, .timeout = 60);

Test(catalog_versions, copies_have_one_version_and_other_content_another)
{
    served_ply("a/point_cloud.ply", 3);
    served_cameras("a/cameras.json", 2);
    cr_assert(scratch_run("cp -r a b && touch -d 2001-01-01 b/* && echo {} >b/results.json && "
                          "cp -r a c && cp -r a d"));
    served_cameras("c/cameras.json", 3);
    served_ply("d/point_cloud.ply", 4);
    struct catalog *first = SERVE("a"), *second = SERVE("b", "c", "d");
    cr_expect_str_eq(served_version(first, "a"), served_version(second, "b"));
    cr_expect_str_neq(served_version(first, "a"), served_version(second, "c"));
    cr_expect_str_neq(served_version(first, "a"), served_version(second, "d"));
    catalog_destroy(first);
    catalog_destroy(second);
}

Test(catalog_versions, new_changed_and_removed_files_show)
{
    served_ply("runs/changed.ply", 1);
    served_ply("runs/gone.ply", 1);
    served_ply("runs/training/point_cloud/iteration_1/point_cloud.ply", 1);
    served_ply("runs/view/point_cloud.ply", 1);
    served_cameras("runs/view/cameras.json", 1);
    served_gltf("runs/web.gltf", "web.bin");
    served_gltf_buffer("runs/web.bin", 1);
    served_backdate();
    struct catalog *catalog = SERVE("runs");
    served_ids(catalog, CATALOG_SCENE);
    served_count(catalog, NULL);
    served_count(catalog, "runs/gone.ply");
    served_count(catalog, "runs/training");
    const char *view = served_version(catalog, "runs/view");
    const char *web = served_version(catalog, "runs/web.gltf");

    served_ply("runs/added.ply", 5);
    served_ply("runs/changed.ply", 2);
    served_ply("runs/training/point_cloud/iteration_2/point_cloud.ply", 2);
    served_cameras("runs/view/cameras.json", 2);
    served_gltf_buffer("runs/web.bin", 2);
    cr_assert(scratch_run("rm runs/gone.ply"));
    served_settle();
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "runs/added.ply runs/changed.ply runs/training runs/view runs/web.gltf "
                     "ellipsoid materials alcove");
    cr_expect_eq(served_count(catalog, NULL), 5);
    cr_expect_eq(served_count(catalog, "runs/changed.ply"), 2);
    cr_expect_eq(served_count(catalog, "runs/training"), 2);
    cr_expect_str_neq(served_version(catalog, "runs/view"), view);
    cr_expect_str_neq(served_version(catalog, "runs/web.gltf"), web);
    served_expect_error(catalog, ABOUT("runs/gone.ply"), ERROR_NOT_FOUND, "runs/gone.ply");
    catalog_destroy(catalog);
}

Test(catalog_versions, new_cameras_need_no_new_load_and_broken_ones_end_the_old)
{
    served_ply("runs/a/point_cloud.ply", 1);
    served_ply("runs/b/point_cloud.ply", 1);
    served_cameras("runs/a/cameras.json", 1);
    served_cameras("runs/b/cameras.json", 1);
    served_backdate();
    struct catalog *catalog = SERVE("runs");
    served_count(catalog, "runs/a");
    const char *version = served_version(catalog, "runs/b");
    served_cameras("runs/a/cameras.json", 2);
    scratch_write("runs/b/cameras.json", "[{", 2);
    served_settle();
    cr_expect_eq(served_camera_count(catalog, "runs/a", NULL), 2);
    served_expect_error(catalog, served_query("runs/b", "camera=0"), ERROR_UNREADABLE,
                        "cameras.json");
    cr_expect_str_neq(served_version(catalog, "runs/b"), version);
    cr_expect_eq(catalog_counters(catalog).loads, 2);
    catalog_destroy(catalog);
}

Test(catalog_versions, a_path_may_be_deleted_and_made_again)
{
    served_ply("out/point_cloud.ply", 1);
    struct catalog *catalog = SERVE("out");
    cr_assert(scratch_run("rm -r out"));
    served_expect_error(catalog, ABOUT("out"), ERROR_NOT_FOUND, "there is no scene \"out\"");
    served_ply("out/point_cloud.ply", 2);
    cr_expect_eq(served_count(catalog, "out"), 2);
    catalog_destroy(catalog);
}

Test(catalog_versions, stopping_ends_a_wait_for_the_device)
{
    served_ply("a.ply", 1);
    struct catalog *catalog = SERVE("a.ply");
    catalog_prefetch(catalog, &DRAWING("a.ply"));
    cr_expect_eq(served_count(catalog, "ellipsoid"), 1536);
    catalog_stop(catalog);
    served_expect_error(catalog, DRAWING("a.ply"), ERROR_BUSY, "stopping");
    catalog_destroy(catalog);
}
