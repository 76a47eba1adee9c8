#include <criterion/criterion.h>

#include "renderer/base/geometry.h"
#include "renderer/base/numbers.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"

/* One camera in each format: at (1, 2, 3), looking along +X, with +Z up. */
#define INRIA_POSE "\"position\":[1,2,3],\"rotation\":[[0,0,1],[-1,0,0],[0,-1,0]]"
#define INRIA                                                                                      \
    "[{\"img_name\":\"a\",\"width\":200,\"height\":100,\"fx\":50,\"fy\":50,\r\n" INRIA_POSE "}]"
#define MATRIX "\"transform_matrix\":[[0,0,-1,1],[-1,0,0,2],[0,1,0,3],[0,0,0,1]]"
#define TRANSFORMS(shared) "{" shared ",\"frames\":[{\"file_path\":\"a\"," MATRIX "}]}"
#define PATH(shared)                                                                               \
    "{\"render_width\":200,\"render_height\":100," shared "\"camera_path\":[{\"fov\":90,"          \
    "\"aspect\":1,\"camera_to_world\":[0,0,-1,1,-1,0,0,2,0,1,0,3,0,0,0,1]}]}"

static struct camera_set *set;
static struct error err;
static bool has_colmap_model;

static void drop_set(void)
{
    camera_set_destroy(set);
    set = NULL;
}

TestSuite(cameras, .fini = drop_set, .timeout = 60);

static bool try_parse(const char *file, const char *dataparser)
{
    drop_set();
    set = camera_set_parse(
        (struct camera_text){file, strlen(file)},
        (struct camera_neighbours){.dataparser = {dataparser, dataparser ? strlen(dataparser) : 0},
                                   .has_colmap_model = has_colmap_model},
        &err);
    return set != NULL;
}

static const struct camera *parse(const char *file, const char *dataparser)
{
    cr_assert(try_parse(file, dataparser), "%s", err.message);
    return set->cameras;
}

Test(cameras, one_camera_reads_alike_in_every_format)
{
    static const char *const files[] = {
        INRIA,
        "\xef\xbb\xbf" INRIA "\r\n",
        TRANSFORMS("\"w\":200.0,\"h\":100.0,\"fl_x\":50,\"camera_angle_x\":1,\"k1\":0,\"cx\":null"),
        TRANSFORMS("\"w\":200,\"h\":100,\"camera_angle_x\":2.214297435588181"),
        "{\"fl_x\":9,\"frames\":[{\"w\":200,\"h\":100,\"fl_x\":50,\"fl_y\":50," MATRIX "}]}",
        PATH(""),
        "[{\"width\":200,\"height\":100,\"FoVx\":2.214297435588181,\"FoVy\":1."
        "5707963267948966," INRIA_POSE "}]",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct camera *camera = parse(files[i], NULL);
        expect_vector(camera->eye, 1, 2, 3);
        expect_vector(camera->axes[0], 0, -1, 0);
        expect_vector(camera->axes[1], 0, 0, -1);
        expect_vector(camera->axes[2], 1, 0, 0);
        expect_vector((double[]){camera->fx, camera->fy, camera->cx}, 50, 50, 100);
        cr_expect(camera->width == 200 && camera->height == 100 && camera->cy == 50, "file %zu", i);
        expect_vector(set->survey.up, 0, 0, 1);
        cr_expect_null(camera_set_notice(set));
    }
}

Test(cameras, a_nerf_file_with_no_size_is_800_wide)
{
    const struct camera *camera = parse(TRANSFORMS("\"camera_angle_x\":1.5707963267948966"), NULL);
    expect_vector((double[]){camera->width, camera->height, camera->fy}, 800, 800, 400);
    camera = parse(
        TRANSFORMS("\"camera_angle_x\":1.5707963267948966,\"camera_angle_y\":0.927295218"), NULL);
    expect_vector((double[]){camera->width, camera->height, camera->fy}, 800, 400, 400);
}

Test(cameras, with_no_size_the_principal_point_or_the_angles_tell_it)
{
    static const char *const files[] = {
        TRANSFORMS("\"fl_x\":50,\"cx\":100,\"cy\":50"),
        TRANSFORMS("\"fl_x\":50,\"camera_angle_x\":2.2142974,\"camera_angle_y\":1.5707963"),
        TRANSFORMS("\"camera_angle_x\":2.214297435588181,\"cx\":100,\"cy\":50"),
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct camera *camera = parse(files[i], NULL);
        expect_vector((double[]){camera->width, camera->height, camera->fx}, 200, 100, 50);
        expect_vector((double[]){camera->cx, camera->cy, camera->fy}, 100, 50, 50);
    }
}

Test(cameras, a_file_of_too_many_values_is_refused_before_it_is_parsed)
{
    char *file = fixture_alloc(3 * 2000000 + 1);
    for (size_t i = 0; i < 2000000; i++)
        memcpy(file + 3 * i, i ? ",{}" : "[{}", 4);
    cr_assert_not(try_parse(file, NULL));
    cr_expect(strstr(err.message, "limit of 2 million values"), "%s", err.message);
}

Test(cameras, the_dataparser_moves_transforms_from_their_original_frame)
{
    const char *dataparser = "{\"transform\":[[0,-1,0,10],[1,0,0,0],[0,0,1,0]],\"scale\":0.5}";
    const struct camera *camera = parse(TRANSFORMS("\"fl_x\":50"), dataparser);
    expect_vector(camera->eye, 4, 0.5, 1.5);
    expect_vector(camera->axes[2], 0, 1, 0);
    camera = parse(TRANSFORMS("\"fl_x\":50,\"applied_transform\":[[0,-1,0,0],[1,0,0,0],[0,0,1,1]]"),
                   dataparser);
    expect_vector(camera->eye, 5.5, 1, 1);
    expect_vector(camera->axes[2], 1, 0, 0);
    expect_vector(parse(PATH(""), dataparser)->eye, 1, 2, 3);
    cr_expect_not(try_parse(TRANSFORMS("\"fl_x\":50"), "{\"scale\":1}"));
    cr_expect(strstr(err.message, "dataparser_transforms.json") &&
              strstr(err.message, "\"transform\""));
}

Test(cameras, an_older_nerfstudio_set_had_its_axes_swapped_without_saying_so)
{
    const char *dataparser = "{\"transform\":[[1,0,0,0],[0,1,0,0],[0,0,1,0]],\"scale\":1}";
    has_colmap_model = true;
    const struct camera *camera = parse(TRANSFORMS("\"fl_x\":50"), dataparser);
    expect_vector(camera->eye, 2, 1, -3);
    expect_vector(camera->axes[2], 0, 1, 0);
    camera = parse(TRANSFORMS("\"fl_x\":50,\"applied_transform\":[[1,0,0,0],[0,1,0,0],[0,0,1,0]]"),
                   dataparser);
    expect_vector(camera->eye, 1, 2, 3);
    expect_vector(parse(TRANSFORMS("\"fl_x\":50"), NULL)->eye, 1, 2, 3);
}

Test(cameras, lenses_are_read_with_their_distortion_in_the_order_of_opencv)
{
    static const struct {
        const char *file;
        struct lens lens;
    } cases[] = {
        {TRANSFORMS("\"fl_x\":50,\"camera_model\":\"OPENCV\",\"k1\":1,\"k3\":3,\"p2\":2"),
         {LENS_OPENCV, {1, 0, 0, 2, 3}}},
        {TRANSFORMS("\"fl_x\":50,\"distortion_params\":[1,2,3,4,5,6]"),
         {LENS_OPENCV, {1, 2, 5, 6, 3, 4}}},
        {TRANSFORMS("\"fl_x\":50,\"camera_model\":\"OPENCV_FISHEYE\",\"k3\":3,\"k4\":4"),
         {LENS_FISHEYE, {0, 0, 3, 4}}},
        {TRANSFORMS("\"fl_x\":50,\"is_fisheye\":true"), {.kind = LENS_FISHEYE}},
        {TRANSFORMS("\"camera_model\":\"EQUIRECTANGULAR\""), {.kind = LENS_EQUIRECT}},
        {PATH("\"camera_type\":\"perspective\","), {.kind = LENS_PINHOLE}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct lens *lens = &parse(cases[i].file, NULL)->lens;
        cr_expect_eq(lens->kind, cases[i].lens.kind, "case %zu", i);
        cr_expect_arr_eq(lens->distortion, cases[i].lens.distortion, sizeof lens->distortion,
                         "case %zu", i);
    }
    cr_expect(strstr(parse(PATH("\"camera_type\":\"vr180\","), NULL)->fault, "vr180"));
}

Test(cameras, a_bad_camera_costs_only_itself)
{
    parse("{\"fl_x\":50,\"note\":\"\\\" NaN\",\"loss\":-Infinity,\"frames\":[{},"
          "{\"file_path\":\"NaN\"," MATRIX "},{\"fl_x\":NaN," MATRIX "},{\"k1\":Infinity," MATRIX
          "},"
          "{\"transform_matrix\":[[1,0,0,NaN],[0,1,0,0],[0,0,1,0]]}]}",
          NULL);
    cr_assert_eq(set->count, 5);
    cr_expect_not_null(camera_set_notice(set));
    expect_vector(set->survey.up, 0, 0, 1);
    struct scene_info scene = {.radius = 1};
    expect_vector(request_resolve("camera_name=NaN", &scene, set).camera.eye, 1, 2, 3);
    json_t *list = camera_set_json(set);
    for (size_t i = 0; i < set->count; i++) {
        struct frame frame;
        bool drawn = request_try_resolve(scratch_text("camera=%zu", i), &scene, set, &frame, &err);
        cr_expect(i == 1 ? drawn : !drawn && err.kind == ERROR_UNREADABLE, "camera %zu", i);
        cr_expect_eq(json_object_get(json_array_get(list, i), "error") == NULL, i == 1);
    }
    json_decref(list);
}

Test(cameras, a_bad_file_is_told_its_fault)
{
    static const char *const cases[][2] = {
        {"", "incomplete"},
        {"[{\"position\":[1,", "incomplete"},
        {"[{\"position\":[NaN,0,0]}]", "finite numbers"},
        {"[{\"position\":[1,2]}]", "camera 0: \"position\""},
        {"[{\"position\":[1,2,3],\"rotation\":[[1,0,0],[1,0,0],[0,0,1]]}]", "not a rotation"},
        {"[{" INRIA_POSE ",\"width\":0}]", "\"width\""},
        {"[{" INRIA_POSE ",\"width\":9,\"height\":9,\"fx\":-1,\"fy\":1}]", "\"fx\""},
        {"[{" INRIA_POSE ",\"width\":9,\"height\":9,\"fx\":\"7\",\"fy\":1}]", "\"fx\""},
        {TRANSFORMS("\"w\":9"), "focal length"},
        {TRANSFORMS("\"camera_angle_x\":50"), "focal length"},
        {"{\"fl_x\":1,\"frames\":[{\"transform_matrix\":[1,0,0,0,0,1,0,0,0,0,1,0,4,5,6,1]}]}",
         "by rows"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_not(try_parse(cases[i][0], NULL), "%s", cases[i][0]);
        cr_expect(err.kind == ERROR_UNREADABLE && strstr(err.message, cases[i][1]), "%s: %s",
                  cases[i][0], err.message);
    }
    static const char *const others[] = {"{\"psnr\":31}", "[]", "{\"frames\":[{\"time\":0}]}"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_expect(!try_parse(others[i], NULL) && err.kind == ERROR_NOT_FOUND, "%s", others[i]);
}

Test(cameras, names_match_without_folder_or_extension_unless_that_is_ambiguous)
{
    struct camera named[] = {{.name = "./train/r_1"},   {.name = "./test/r_1"},
                             {.name = "images\\b.JPG"}, {.name = "r_10"},
                             {.name = "c.png"},         {.name = "c"}};
    struct camera_set names = {.count = COUNT_OF(named), .cameras = named};
    static const struct {
        const char *name;
        int index;
    } cases[] = {{"test/r_1", 1}, {"./train/r_1", 0}, {"b", 2},    {"b.JPG", 2},
                 {"r_10.png", 3}, {"c", 5},           {"c.png", 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_expect_eq(camera_set_find(&names, cases[i].name, &err), &named[cases[i].index], "%s",
                     cases[i].name);
    cr_expect(!camera_set_find(&names, "r_1", &err) && strstr(err.message, "fits both"));
    cr_expect_null(camera_set_find(&names, "r_", &err));
}

Test(cameras, the_listed_pose_and_intrinsics_reproduce_the_camera)
{
    parse(INRIA, NULL);
    json_t *list = camera_set_json(set);
    json_t *body = json_array_get(list, 0);
    cr_expect_str_eq(json_string_value(json_object_get(body, "name")), "a");
    static const char *const others[] = {"index", "name", "lens", "fov"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        cr_expect_eq(json_object_del(body, others[i]), 0);
    char text[1024] = "";
    json_dumpb(body, text, sizeof text - 1, 0);
    json_decref(list);
    struct scene_info scene = {.radius = 100};
    struct frame_camera listed = request_resolve(text, &scene, NULL).camera;
    struct frame_camera chosen = request_resolve("camera=0", &scene, set).camera;
    for (int row = 0; row < 3; row++)
        expect_vector(listed.axes[row], chosen.axes[row][0], chosen.axes[row][1],
                      chosen.axes[row][2]);
    expect_vector(listed.eye, 1, 2, 3);
    expect_vector((double[]){listed.width, listed.fx, listed.cy}, 200, 50, 50);
}

/* Hand-held cameras on an arc 3 from (5, 5, 5), looking 0.5 down at it or, with a negative
 * `inward`, away from it. */
static void parse_arc(struct v3 up, double arc, double inward)
{
    uint64_t random = 1;
    const char *file = "";
    for (int i = 0; i < 40; i++) {
        double yaw = arc * i / 40;
        struct v3 out = v3_from_angles(yaw, 0.5);
        struct v3 right = v3_scale((struct v3){cos(yaw), 0, -sin(yaw)}, inward);
        struct v3 back = v3_scale(out, inward);
        double roll = random_between(&random, -0.05, 0.05);
        right = m3_apply(m3_turn(back, cos(roll), sin(roll)), right);
        struct m3 axes =
            m3_multiply((struct m3){{right, v3_cross(back, right), back}}, m3_upright(up));
        double pose[12];
        pose_store(pose, axes, v3_add((struct v3){5, 5, 5}, v3_scale(axes.rows[2], 3 * inward)));
        file = scratch_text("%s%s{\"transform_matrix\":[", file, i ? "," : "");
        for (int j = 0; j < 12; j++)
            file = scratch_text("%s%.12f%s", file, pose[j], j < 11 ? "," : "]}");
    }
    parse(scratch_text("{\"camera_angle_x\":1,\"frames\":[%s]}", file), NULL);
}

Test(cameras, up_and_the_subject_are_found_from_a_tilted_one_sided_capture)
{
    struct v3 up = v3_unit((struct v3){0.2, -0.9, 0.4});
    parse_arc(up, 2, 1);
    const struct camera_survey *survey = &set->survey;
    cr_expect_gt(v3_dot(v3_load(survey->up), up), cos(0.03));
    cr_assert(survey->has_focus);
    expect_vector(survey->middle, 5, 5, 5);
    expect_vector((double[]){survey->distance, survey->fov, 0}, 3, 1, 0);
    cr_expect_float_eq(survey->pitch, 0.5, 0.03);
}

Test(cameras, cameras_that_look_outwards_have_no_focus)
{
    parse_arc((struct v3){0, 1, 0}, 2 * M_PI, -1);
    cr_expect_not(set->survey.has_focus);
    cr_expect_float_eq(set->survey.distance, 3 * cos(0.5), 1e-6);
}

Test(cameras, files_from_other_tools)
{
    static const struct {
        const char *name;
        size_t count;
        int width;
        double fx;
    } files[] = {
        {"inria_cameras.json", 200, 1920, 2666.666},
        {"nerf_lego_transforms_train.json", 1, 800, 1111.111},
        {"per_frame_intrinsics_transforms.json", 1, 50, 50},
        {"nerfstudio_camera_path.json", 96, 1920, 1158.034},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = fixture_shared(scratch_text("data/cameras/%s", files[i].name));
        const struct camera *camera = parse(scratch_read(path, NULL), NULL);
        cr_expect(set->count == files[i].count && camera->width == files[i].width, "%s", path);
        cr_expect_float_eq(camera->fx, files[i].fx, 1e-3, "%s: %f", path, camera->fx);
        expect_vector(set->survey.up, 0, 0, 1);
    }
}
