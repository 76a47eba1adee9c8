/* Trainers' output as they leave it. */
#include <criterion/criterion.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(catalog_runs, .timeout = 60);

#define ITERATION(run, number) run "/point_cloud/iteration_" #number "/point_cloud.ply"

static const char plain_points[] = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\n"
                                   "property float y\nproperty float z\nend_header\n0 0 0\n";

Test(catalog_runs, a_numbered_series_is_one_run_at_its_highest_number)
{
    served_ply("runs/gsplat/ply/point_cloud_6999.ply", 1);
    served_ply("runs/gsplat/ply/point_cloud_29999.ply", 2);
    served_ply("runs/brush/export_05000.ply", 3);
    served_ply("runs/brush/export_10000.ply", 4);
    served_ply("runs/brush/edited.ply", 5);
    served_ply("runs/open/splat_1000.ply", 6);
    served_ply("runs/open/splat.ply", 7);
    served_ply("runs/scans/scan_1.ply", 8);
    served_ply("runs/scans/scan_2.ply", 9);
    struct catalog *catalog = SERVE("runs");
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "runs/brush runs/brush/edited.ply runs/gsplat runs/open runs/scans/scan_1.ply "
                     "runs/scans/scan_2.ply ellipsoid materials alcove");
    cr_expect_eq(served_count(catalog, "runs/gsplat"), 2);
    cr_expect_eq(served_count(catalog, "runs/gsplat/ply"), 2);
    cr_expect_eq(served_count(catalog, "runs/brush"), 4);
    cr_expect_eq(served_count(catalog, "runs/brush/export_05000.ply"), 3);
    cr_expect_eq(served_count(catalog, "runs/open"), 7);
    cr_expect_str_eq(served_member(catalog, "runs/gsplat", "checkpoints"),
                     "[{'id':'runs/gsplat/ply/point_cloud_6999.ply','iteration':6999},"
                     "{'id':'runs/gsplat/ply/point_cloud_29999.ply','iteration':29999}]");
    cr_expect_str_eq(served_member(catalog, "runs/open", "checkpoint"),
                     "{'id':'runs/open/splat.ply','iteration':null}");
    cr_expect_str_eq(served_member(catalog, "runs/scans/scan_1.ply", "checkpoints"), "[]");
    catalog_destroy(catalog);
}

Test(catalog_runs, inputs_are_no_scenes_and_a_scene_at_the_top_hides_none)
{
    scratch_write_text("runs/starting/input.ply", plain_points);
    scratch_write_text("runs/data/sparse/0/points3D.ply", plain_points);
    served_ply("runs/mine/input.ply", 1);
    served_ply("runs/point_cloud.ply", 2);
    served_ply(ITERATION("runs/garden", 7), 3);
    scratch_write("runs/city/lod-meta.json", "{}", 2);
    scratch_write("runs/city/0_0/meta.json", "{\"means\":0}", 11);
    struct catalog *catalog = SERVE("runs");
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "runs runs/city runs/garden runs/mine/input.ply ellipsoid materials alcove");
    catalog_destroy(catalog);
}

Test(catalog_runs, the_newest_whole_checkpoint_is_shown_with_the_reason)
{
    served_ply(ITERATION("run", 1), 1);
    served_ply(ITERATION("run", 2), 2);
    scratch_write(ITERATION("run", 3), "", 0);
    served_ply(ITERATION("run", 4), 90);
    cr_assert(scratch_run("truncate -s 900 " ITERATION("run", 4)));
    struct catalog *catalog = SERVE("run");
    cr_expect_eq(served_count(catalog, "run"), 2);
    cr_expect(strstr(served_member(catalog, "run", "notice"),
                     "showing point_cloud/iteration_2/point_cloud.ply, because of "
                     "point_cloud/iteration_4/point_cloud.ply: the file is incomplete"));
    cr_expect(strstr(served_member(catalog, "run", "checkpoint"), "'iteration':2}"));
    cr_expect(strstr(served_member(catalog, "run", "checkpoints"),
                     "'iteration':3,'error':'the file is empty"));
    served_expect_error(catalog, ABOUT(ITERATION("run", 4)), ERROR_UNREADABLE, "incomplete");

    uint64_t loads = catalog_counters(catalog).loads;
    usleep(1050 * 1000);
    cr_expect_eq(served_count(catalog, "run"), 2);
    cr_expect_eq(catalog_counters(catalog).loads, loads);

    served_ply(ITERATION("run", 4), 90);
    served_settle();
    cr_expect_eq(served_count(catalog, "run"), 90);
    cr_expect_str_eq(served_member(catalog, "run", "notice"), "null");
    catalog_destroy(catalog);
}

Test(catalog_runs, a_run_with_no_whole_checkpoint_names_its_newest)
{
    scratch_write(ITERATION("run", 1), "", 0);
    scratch_write(ITERATION("run", 2), "", 0);
    struct catalog *catalog = SERVE("run");
    served_expect_error(catalog, ABOUT("run"), ERROR_UNREADABLE, "iteration_2/point_cloud.ply: ");
    catalog_destroy(catalog);
}

Test(catalog_runs, a_named_checkpoint_has_the_cameras_of_its_run)
{
    served_ply(ITERATION("run", 7), 1);
    served_cameras("run/cameras.json", 3);
    served_cameras("run/private.json", 4);
    served_ply("other/ply/point_cloud_9.ply", 1);
    served_ply("other/ply/point_cloud_19.ply", 1);
    served_cameras("other/cameras.json", 3);
    struct catalog *catalog =
        SERVE("run", "other", "folder:run/point_cloud/iteration_7", "file:" ITERATION("run", 7));
    const char *ids[] = {"run/point_cloud/iteration_7",
                         "run/point_cloud/iteration_7/point_cloud.ply",
                         "other/ply/point_cloud_9.ply", "folder", "file"};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        cr_expect_eq(served_camera_count(catalog, ids[i], NULL), 3, "%s", ids[i]);
    cr_expect_eq(served_camera_count(catalog, ids[0], "private.json"), 4);
    cr_expect_not(strstr(served_member(catalog, "folder", "camera_files"), "private"));
    catalog_destroy(catalog);
}

Test(catalog_runs, the_only_scene_in_a_folder_has_the_cameras_beside_it)
{
    served_ply("runs/one/garden.ply", 1);
    served_ply("runs/one/garden.compressed.ply", 1);
    scratch_write_text("runs/one/sparse_pc.ply", plain_points);
    served_cameras("runs/one/cameras.json", 3);
    served_ply("runs/two/a.ply", 1);
    served_ply("runs/two/b.ply", 1);
    served_cameras("runs/two/cameras.json", 3);
    struct catalog *catalog = SERVE("runs", "runs/one/garden.ply");
    cr_expect_eq(served_camera_count(catalog, "runs/one/garden.ply", NULL), 3);
    cr_expect_eq(served_camera_count(catalog, "garden.ply", NULL), 3);
    cr_expect_eq(served_camera_count(catalog, "runs/two/a.ply", NULL), 0);
    catalog_destroy(catalog);
}

Test(catalog_runs, one_notice_of_a_file_does_not_hide_another)
{
    const char *path = served_splat("a.splat", 128);
    cr_assert(scratch_run(
        "head -c 64 /dev/zero | tr '\\0' '\\377' | dd of=%s conv=notrunc status=none", path));
    struct catalog *catalog = SERVE("a.splat");
    const char *notice = served_member(catalog, "a.splat", "notice");
    cr_expect(strstr(notice, "cut short") && strstr(notice, "NaN"), "%s", notice);
    catalog_destroy(catalog);
}

Test(catalog_runs, what_may_not_be_read_is_said_to_be_so)
{
    served_ply("runs/a/point_cloud.ply", 1);
    served_cameras("runs/a/cameras.json", 1);
    served_ply("runs/locked/a.ply", 1);
    cr_assert(scratch_run("chmod -R a+rX . && chmod 0 runs/a/cameras.json runs/locked"));
    served_drop_privileges();
    struct catalog *catalog = SERVE("runs");
    served_expect_error(catalog, served_query("runs/a", "camera=0"), ERROR_UNREADABLE,
                        "cameras.json: the server's account may not read it");
    struct error err = {0};
    json_t *list = catalog_list(catalog, CATALOG_SCENE, &err);
    cr_expect_str_eq(ids_in_list(json_object_get(list, "unreadable")), "runs/locked");
    json_decref(list);
    catalog_destroy(catalog);
    served_regain_privileges();
    cr_assert(scratch_run("chmod 700 runs/locked"));
}

Test(catalog_runs, a_folder_that_is_remembered_still_shows_each_change)
{
    served_ply("runs/deep/a.ply", 1);
    cr_assert(scratch_run("ln -s deep/next runs/latest"));
    sleep(3); /* only then can a folder's date be trusted */
    struct catalog *catalog = SERVE("runs");
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "runs/deep/a.ply ellipsoid materials alcove");
    served_ply("runs/deep/next/point_cloud.ply", 1);
    usleep(550 * 1000);
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "runs/deep/a.ply runs/deep/next runs/latest ellipsoid materials alcove");
    catalog_destroy(catalog);
}
