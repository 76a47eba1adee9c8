/* Which cameras a scene has, and what they take from the files beside them. */
#include <criterion/criterion.h>
#include <png.h>
#include <turbojpeg.h>

#include "renderer/base/numbers.h"
#include "server/catalog/state.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(catalog_cameras, .timeout = 60);

Test(catalog_cameras, each_camera_file_is_a_set)
{
    served_ply("runs/a/point_cloud.ply", 1);
    served_cameras("runs/a/cameras.json", 2);
    served_cameras("runs/a/transforms.json", 3);
    served_cameras("runs/a/orbit.json", 4);
    scratch_write("runs/a/results.json", "{}", 2);
    served_ply("runs/b/point_cloud.ply", 1);
    served_cameras("runs/b/transforms.json", 5);
    served_ply("runs/lone.ply", 1);
    served_ply("runs/lone.compressed.ply", 1);
    served_ply("runs/bare.ply", 1);
    served_cameras("runs/lone.cameras.json", 6);
    struct catalog *catalog = SERVE("runs", "runs/lone.ply");
    cr_expect_eq(served_camera_count(catalog, "runs/a", NULL), 2);
    cr_expect_eq(served_camera_count(catalog, "runs/a", "orbit.json"), 4);
    cr_expect_eq(served_camera_count(catalog, "runs/b", NULL), 5);
    cr_expect_eq(served_camera_count(catalog, "lone.ply", NULL), 6);
    cr_expect_eq(served_camera_count(catalog, "runs/lone.compressed.ply", NULL), 6);
    cr_expect_eq(served_camera_count(catalog, "runs/bare.ply", NULL), 0);
    struct catalog_query query = served_query("runs/a", "camera_file=../b/transforms.json");
    served_expect_error(catalog, query, ERROR_INVALID, "cameras.json, transforms.json, orbit.json");
    catalog_destroy(catalog);
}

Test(catalog_cameras, the_cameras_option_becomes_the_default_set)
{
    served_ply("a/point_cloud.ply", 1);
    served_cameras("a/cameras.json", 2);
    struct catalog_options options = {.cameras = served_cameras("far/path.json", 7)};
    struct catalog *catalog = served_catalog((const char *[]){"a", NULL}, options);
    cr_expect_eq(served_camera_count(catalog, "a", NULL), 7);
    cr_expect_eq(served_camera_count(catalog, "ellipsoid", NULL), 7);
    cr_expect_eq(served_camera_count(catalog, "a", "cameras.json"), 2);
    catalog_destroy(catalog);

    struct error err = {0};
    options.cameras = scratch_write("bad.json", "[{", 2);
    cr_expect_null(catalog_create(&options, &err));
    cr_expect(strstr(err.message, "bad.json"), "%s", err.message);
}

Test(catalog_cameras, broken_cameras_fail_only_those_who_need_them)
{
    served_ply("a/point_cloud.ply", 1);
    scratch_write("a/cameras.json", "[{\"id\":", 7);
    struct catalog *catalog = SERVE("a");
    cr_expect(strstr(served_member(catalog, "a", "camera_files"), "'error'"));
    cr_expect(strstr(served_member(catalog, "a", "notice"), "because of cameras.json"));
    served_expect_error(catalog, served_query("a", "camera=0"), ERROR_UNREADABLE,
                        "a: cameras.json: ");
    catalog_destroy(catalog);
}

Test(catalog_cameras, a_camera_in_the_scene_s_file_is_its_last_choice)
{
    const char *text = "ply\nformat ascii 1.0\nelement vertex 1\n";
    const char *names[] = {"x",       "y",       "z",       "f_dc_0", "f_dc_1", "f_dc_2", "opacity",
                           "scale_0", "scale_1", "scale_2", "rot_0",  "rot_1",  "rot_2",  "rot_3"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        text = scratch_text("%sproperty float %s\n", text, names[i]);
    text = scratch_text("%selement extrinsic 16\nproperty float extrinsic\nelement intrinsic 9\n"
                        "property float intrinsic\nelement image_size 2\nproperty uint image_size\n"
                        "end_header\n0 0 3 0 0 0 1 -2 -2 -2 1 0 0 0\n"
                        "1 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1\n60 0 32 0 60 24 0 0 1\n64 48\n",
                        text);
    scratch_write_text("runs/a.ply", text);
    scratch_write_text("runs/b.ply", text);
    served_cameras("runs/b.cameras.json", 3);
    struct catalog *catalog = SERVE("runs");
    cr_expect_eq(served_camera_count(catalog, "runs/a.ply", NULL), 1);
    cr_expect_eq(served_camera_count(catalog, "runs/b.ply", NULL), 3);
    cr_expect_eq(served_camera_count(catalog, "runs/b.ply", "scene"), 1);
    catalog_destroy(catalog);
}

/* One camera with -X up, and this lens. */
static void write_transforms(const char *name, const char *lens)
{
    const char *text = scratch_text("{%s, \"frames\": [{\"file_path\": \"./train/r_0\", "
                                    "\"transform_matrix\": [[0,-1,0,0],[1,0,0,0],[0,0,1,4]]}]}",
                                    lens);
    scratch_write_text(name, text);
}

static void write_photos(const char *png_name, const char *jpeg_name)
{
    enum { WIDTH = 60, HEIGHT = 30 };
    static const uint8_t greys[WIDTH * HEIGHT];
    png_image png = {.version = PNG_IMAGE_VERSION, .width = WIDTH, .height = HEIGHT};
    cr_assert(png_image_write_to_file(&png, scratch_write(png_name, "", 0), 0, greys, 0, NULL));
    tjhandle encoder = tjInitCompress();
    uint8_t *jpeg = NULL;
    unsigned long size = 0;
    cr_assert_eq(
        tjCompress2(encoder, greys, WIDTH, 0, HEIGHT, TJPF_GRAY, &jpeg, &size, TJSAMP_GRAY, 80, 0),
        0);
    scratch_write(jpeg_name, jpeg, size);
    tjFree(jpeg);
    tjDestroy(encoder);
}

Test(catalog_cameras, cameras_with_no_size_take_that_of_their_first_photograph)
{
    served_ply("angle/point_cloud.ply", 1);
    served_ply("focal/point_cloud.ply", 1);
    write_transforms("angle/transforms.json", "\"camera_angle_x\": 1");
    write_transforms("focal/transforms.json", "\"fl_x\": 50");
    struct catalog *catalog = SERVE("angle", "focal");
    cr_expect_str_eq(served_member(catalog, "angle", "notice"), "null");
    struct catalog_hold hold = served_hold(catalog, served_query("angle", "camera=0"));
    cr_expect(strstr(hold.notice, "the size is a guess"));
    catalog_release(catalog, &hold);

    write_photos("angle/train/r_0.png", "focal/train/r_0.jpg");
    catalog_invalidate(catalog, CATALOG_SCENE, "angle");
    cr_expect(strstr(served_member(catalog, "angle", "cameras"), "'width':800,'height':400"));
    cr_expect(strstr(served_member(catalog, "focal", "cameras"), "'width':60,'height':30"));
    cr_expect_not(strstr(served_member(catalog, "angle", "camera_files"), "notice"));
    catalog_destroy(catalog);
}

Test(catalog_cameras, an_export_of_nerfstudio_trusts_only_cameras_that_were_moved_with_it)
{
    const char *unmoved = "{\"transform\": [[1,0,0,0],[0,1,0,0],[0,0,1,0]], \"scale\": 1}";
    served_ply("with/point_cloud.ply", 1);
    write_transforms("with/transforms.json", "\"fl_x\": 50, \"w\": 60, \"h\": 30");
    cr_assert(
        scratch_run("sed -i '2a comment Generated by Nerstudio 1.1.5\\ncomment Vertical Axis: z' "
                    "with/point_cloud.ply && cp -r with without"));
    scratch_write_text("with/dataparser_transforms.json", unmoved);
    struct catalog *catalog = SERVE("with", "without");
    cr_expect_str_eq(served_member(catalog, "with", "notice"), "null");
    cr_expect_str_eq(served_member(catalog, "with", "up"), "'-x'");
    cr_expect(strstr(served_member(catalog, "without", "notice"), "dataparser_transforms.json"));
    cr_expect_str_eq(served_member(catalog, "without", "up"), "'z'");
    catalog_destroy(catalog);
}

static void write_model(const char *folder)
{
    const char *cameras = "1 PINHOLE 64 48 60 60 32 24\n";
    const char *images = "1 1 0 0 0 0 0 5 1 a.png\n\n2 1 0 0 0 1 0 5 1 b.png\n\n";
    scratch_write_text(scratch_text("%s/cameras.txt", folder), cameras);
    scratch_write_text(scratch_text("%s/images.txt", folder), images);
}

Test(catalog_cameras, colmap_models_are_found_in_their_usual_places)
{
    const char *places[] = {"sparse/0", "sparse", "colmap/sparse/0"};
    struct catalog *catalog = SERVE("runs:.");
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        served_ply(scratch_text("%zu/export_100.ply", i), 1);
        write_model(scratch_text("%zu/%s", i, places[i]));
        cr_expect_eq(served_camera_count(catalog, scratch_text("runs/%zu", i), NULL), 2);
    }
    served_ply("both/point_cloud.ply", 1);
    served_cameras("both/cameras.json", 3);
    write_model("both/sparse/0");
    cr_expect_eq(served_camera_count(catalog, "runs/both", NULL), 3);
    cr_expect_eq(served_camera_count(catalog, "runs/both", "sparse/0"), 2);
    catalog_destroy(catalog);
}

Test(catalog_cameras, the_cameras_option_takes_a_model_by_any_of_its_paths)
{
    write_model("data/sparse/0");
    const char *paths[] = {"data", "data/sparse/0/", "data/sparse/0/images.txt"};
    struct catalog_options options = {0};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        options.cameras = scratch_path(paths[i]);
        struct catalog *catalog = served_catalog(NULL, options);
        cr_expect_eq(served_camera_count(catalog, "ellipsoid", NULL), 2, "%s", paths[i]);
        catalog_destroy(catalog);
    }
    cr_assert(scratch_run("rm data/sparse/0/images.txt"));
    options.cameras = scratch_path("data");
    struct error err = {0};
    cr_expect_null(catalog_create(&options, &err));
    cr_expect(strstr(err.message, "has cameras.txt, but no images.txt"), "%s", err.message);
}
