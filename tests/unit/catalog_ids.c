#include <criterion/criterion.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(catalog_ids, .timeout = 60);

Test(catalog_ids, ids_start_at_the_parent_of_each_path)
{
    served_ply("b.ply", 1);
    served_ply("runs/scan 10.PLY", 2);
    served_ply("runs/scan 9.ply", 3);
    served_ply("runs/deep/er/庭.ply", 4);
    served_ply("other/b.ply", 5);
    served_hdr("runs/Dusk.HDR", 100);
    cr_assert(scratch_run("touch runs/notes.txt"));
    struct catalog *catalog = SERVE("b.ply", "runs/", "second:other/b.ply");
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "b.ply runs/deep/er/庭.ply runs/scan 9.ply runs/scan 10.PLY second ellipsoid "
                     "materials alcove");
    cr_expect_str_eq(served_ids(catalog, CATALOG_ENV), "runs/Dusk.HDR white studio sky captured");
    cr_expect_eq(served_count(catalog, "runs/scan 10.PLY"), 2);
    cr_expect_eq(served_count(catalog, "runs/deep/er/庭.ply"), 4);
    cr_expect_eq(served_count(catalog, "second"), 5);
    cr_expect_eq(served_count(catalog, NULL), 1);
    served_expect_error(catalog, ABOUT("runs/Dusk.HDR"), ERROR_NOT_FOUND, "no scene");
    catalog_destroy(catalog);
}

Test(catalog_ids, the_default_is_the_ellipsoid_where_no_path_holds_a_scene)
{
    served_hdr("maps/a.hdr", 100);
    struct catalog *catalog = SERVE("maps", "maps/a.hdr");
    cr_expect_eq(served_count(catalog, ""), 1536);
    catalog_destroy(catalog);
}

Test(catalog_ids, a_training_folder_is_one_scene_at_its_highest_iteration)
{
    served_ply("runs/garden/input.ply", 1);
    served_ply("runs/garden/point_cloud/iteration_7000/point_cloud.ply", 7);
    served_ply("runs/garden/point_cloud/iteration_30000/point_cloud.ply", 30);
    served_ply("runs/flat/point_cloud.ply", 2);
    served_ply("runs/misc/a.ply", 3);
    cr_assert(scratch_run("cd runs && mkdir garden/point_cloud/iteration_40000 sog && "
                          "echo {} >misc/meta.json && echo '{\"means\": {}}' >sog/meta.json"));
    struct catalog *catalog = SERVE("runs", "runs/garden/.");
    cr_expect_str_eq(
        served_ids(catalog, CATALOG_SCENE),
        "runs/flat runs/garden runs/misc/a.ply runs/sog garden ellipsoid materials alcove");
    cr_expect_eq(served_count(catalog, "runs/garden"), 30);
    cr_expect_eq(served_count(catalog, "garden"), 30);
    cr_expect_eq(served_count(catalog, "garden/point_cloud/iteration_7000"), 7);
    served_expect_error(catalog, ABOUT("runs"), ERROR_NOT_FOUND, "holds no point_cloud.ply");
    catalog_destroy(catalog);
}

static void expect_refused(const char *first, const char *second, const char *words)
{
    const char *paths[] = {first, second};
    struct catalog_options options = {
        .paths = paths, .path_count = second ? 2 : 1, .data = scratch_path("data")};
    struct error err = {0};
    cr_expect_null(catalog_create(&options, &err));
    cr_expect(strstr(err.message, words), "%s", err.message);
}

Test(catalog_ids, clashing_and_missing_paths_are_refused_at_the_start)
{
    expect_refused(served_ply("x/a.ply", 1), served_ply("y/a.ply", 1), "NAME:PATH");
    expect_refused(scratch_path("nothing.ply"), NULL, "nothing.ply: No such file");
    expect_refused(scratch_text("uploads:%s", scratch_path("x")), NULL, "--data");
    served_ply("materials/point_cloud.ply", 1);
    expect_refused(scratch_path("materials"), NULL, "built in");
}

Test(catalog_ids, folders_that_are_out_of_reach_are_refused_with_the_reason)
{
    cr_assert(scratch_run("mkdir -m 0 locked && chmod 555 ."));
    served_drop_privileges();
    expect_refused(scratch_path("locked"), NULL, "locked: Permission denied");
    expect_refused(scratch_path(""), NULL, "data/uploads: Permission denied");
    served_regain_privileges();
    cr_assert(scratch_run("chmod 700 . locked"));
}

Test(catalog_ids, a_path_with_a_colon_in_its_name_is_a_path)
{
    served_ply("12:30.ply", 6);
    cr_assert_eq(chdir(scratch_path("")), 0);
    struct error err = {0};
    struct catalog *catalog = catalog_create(
        &(struct catalog_options){.paths = (const char *[]){"12:30.ply"}, .path_count = 1}, &err);
    cr_assert_not_null(catalog, "%s", err.message);
    cr_expect_eq(served_count(catalog, "12:30.ply"), 6);
    catalog_destroy(catalog);
}

Test(catalog_ids, one_bad_file_does_not_stop_the_others_and_is_read_once)
{
    served_ply("runs/good.ply", 2);
    served_ply("runs/cut.ply", 100);
    cr_assert(scratch_run("truncate -s 900 runs/cut.ply && mkfifo runs/pipe.ply && "
                          "cp runs/good.ply \"runs/$(printf '\\377').ply\""));
    struct catalog *catalog = SERVE("runs");
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "runs/cut.ply runs/good.ply ellipsoid materials alcove");
    for (int i = 0; i < 3; i++)
        served_expect_error(catalog, ABOUT("runs/cut.ply"), ERROR_UNREADABLE,
                            "runs/cut.ply: the file is incomplete");
    cr_expect_eq(catalog_counters(catalog).loads, 1);
    served_expect_error(catalog, ABOUT("runs/pipe.ply"), ERROR_NOT_FOUND, "not an ordinary file");
    cr_expect_eq(served_count(catalog, "runs/good.ply"), 2);
    served_ply("runs/cut.ply", 100);
    cr_expect_eq(served_count(catalog, "runs/cut.ply"), 100);
    catalog_destroy(catalog);
}

Test(catalog_ids, no_id_reaches_outside_a_path)
{
    const char *secret = served_ply("secret.ply", 1);
    served_ply("runs-private/a.ply", 1);
    served_ply("runs/a.ply", 1);
    served_ply("runs/.hidden/a.ply", 1);
    served_ply("lone.ply", 1);
    const char *ids[] = {"secret.ply",
                         "../secret.ply",
                         "runs/../secret.ply",
                         "runs/../runs/a.ply",
                         "runs/./a.ply",
                         "runs//a.ply",
                         "runs/a.ply/",
                         "/runs/a.ply",
                         "runs-private/a.ply",
                         "runs/.hidden/a.ply",
                         "lone.ply/../secret.ply",
                         "lone.ply/secret.ply",
                         secret,
                         scratch_text("runs/%s", secret)};
    struct catalog *catalog = SERVE("runs", "lone.ply");
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        served_expect_error(catalog, ABOUT(ids[i]), ERROR_NOT_FOUND, "there is no scene");
    cr_expect_str_eq(served_ids(catalog, CATALOG_SCENE),
                     "runs/a.ply lone.ply ellipsoid materials alcove");
    catalog_destroy(catalog);
}

Test(catalog_ids, links_are_followed_only_within_the_served_folders)
{
    served_ply("runs-private/point_cloud.ply", 1);
    served_cameras("runs-private/cameras.json", 1);
    served_ply("runs/v2/point_cloud.ply", 2);
    served_ply("shared/a.ply", 3);
    served_ply("elsewhere.ply", 4);
    cr_assert(scratch_run("ln -s elsewhere.ply given.ply && cd runs && mkdir half && "
                          "ln -s ../runs-private out && ln -s ../elsewhere.ply out.ply && "
                          "ln -s ../../runs-private/point_cloud.ply half/ && "
                          "ln -s ../../runs-private/cameras.json v2/ && ln -s . loop && "
                          "ln -s self.ply self.ply && ln -s $PWD/v2 latest && "
                          "ln -s ../shared/a.ply a.ply"));
    struct catalog *catalog = SERVE("runs", "shared", "given.ply");
    cr_expect_str_eq(
        served_ids(catalog, CATALOG_SCENE),
        "runs/a.ply runs/latest runs/v2 shared/a.ply given.ply ellipsoid materials alcove");
    cr_expect_eq(served_count(catalog, "runs/a.ply"), 3);
    cr_expect_eq(served_count(catalog, "given.ply"), 4);
    struct catalog_hold hold = served_hold(catalog, ABOUT("runs/latest"));
    cr_expect(hold.info->count == 2 && !hold.cameras);
    catalog_release(catalog, &hold);
    const char *ids[] = {"runs/out", "runs/out.ply", "runs/out/point_cloud.ply", "runs/half",
                         "runs/self.ply"};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        served_expect_error(catalog, ABOUT(ids[i]), ERROR_NOT_FOUND, "there is no scene");
    catalog_destroy(catalog);
}

Test(catalog_ids, a_gltf_reaches_only_what_is_served)
{
    const char *secret = served_gltf_buffer("secret.bin", 0);
    served_gltf_buffer("runs/data/ok.bin", 0);
    served_gltf_buffer("runs/.ssh/key.bin", 0);
    served_gltf("runs/a/ok.gltf", "../data/ok.bin");
    cr_assert(scratch_run("ln -s ../secret.bin runs/link.bin"));
    struct catalog *catalog = SERVE("runs");
    cr_expect_eq(served_count(catalog, "runs/a/ok.gltf"), 1);
    const char *uris[] = {"../secret.bin", "%2e%2e/secret.bin", "link.bin", ".ssh/key.bin", secret};
    for (size_t i = 0; i < COUNT_OF(uris); i++) {
        const char *id = scratch_text("runs/%zu.gltf", i);
        served_gltf(id, uris[i]);
        served_expect_error(catalog, ABOUT(id), ERROR_UNREADABLE,
                            uris[i] == secret ? secret : "outside the served folder");
    }
    catalog_destroy(catalog);
}

Test(catalog_ids, a_sog_list_reaches_only_what_is_served)
{
    const char *codebook = "0";
    for (int i = 1; i < 256; i++)
        codebook = scratch_text("%s,0", codebook);
    const char *files = "\"files\":[\"../../secret.webp\",\"../../secret.webp\"]";
    const char *index = scratch_text(
        "{\"version\":2,\"count\":1,\"means\":{\"mins\":[0,0,0],\"maxs\":[1,1,1],%s},"
        "\"scales\":{\"codebook\":[%s],%s},\"quats\":{%s},\"sh0\":{\"codebook\":[%s],%s}}",
        files, codebook, files, files, codebook, files);
    scratch_write_text("runs/sog/meta.json", index);
    scratch_write("secret.webp", "RIFF", 4);
    struct catalog *catalog = SERVE("runs");
    served_expect_error(catalog, ABOUT("runs/sog"), ERROR_UNREADABLE, "outside the served folder");
    catalog_destroy(catalog);
}
