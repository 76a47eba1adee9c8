#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "renderer/camera/camera_set.h"
#include "renderer/params/query.h"
#include "renderer/params/rules.h"
#include "renderer/plan/sequence.h"
#include "tests/support/random.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"

static const struct scene_info scene = {.kind = SCENE_FILE, .header.up = {0, 0, 1}, .radius = 1};
static struct frame_request request;
static struct sequence sequence;
static struct camera_set *cameras;

static void close_request(void)
{
    sequence_close(&sequence);
    frame_request_free(&request);
}

TestSuite(keys, .fini = close_request, .timeout = 60);

/* JSON, with single quotes for double ones. */
static bool try_open(const char *json, struct error *err)
{
    close_request();
    return request_try(request_quoted(json), &request, err) &&
           sequence_open(&sequence, &request, &scene, cameras, err);
}

static void open_request(const char *json)
{
    struct error err;
    cr_assert(try_open(json, &err), "%s", err.message);
}

static struct frame frame_at(int index)
{
    struct frame_params params;
    struct frame frame;
    struct error err;
    cr_assert(sequence_frame(&sequence, index, &params, &frame, &err), "%s", err.message);
    return frame;
}

/* Of one frame, or of the whole request for -1. */
static const char *query_at(int index)
{
    struct frame_params params;
    struct frame frame;
    struct bytes query = {0};
    struct error err;
    cr_assert(index < 0 ? frame_request_query(&request, &query, &err)
                        : sequence_frame(&sequence, index, &params, &frame, &err) &&
                              frame_params_query(&params, &query, &err));
    const char *text = scratch_text("%s", (const char *)query.data);
    bytes_free(&query);
    return text;
}

static struct v3 eye_at(int index)
{
    struct frame frame = frame_at(index);
    return v3_load(frame.camera.eye);
}

static void expect_even_smooth_and_level(void)
{
    struct v3 first = v3_sub(eye_at(1), eye_at(0)), last = first;
    for (int i = 1; i < sequence.count; i++) {
        struct v3 step = v3_sub(eye_at(i), eye_at(i - 1));
        cr_assert_float_eq(v3_length(step) / v3_length(first), 1, 0.03, "frame %d", i);
        cr_assert_gt(v3_dot(v3_unit(step), v3_unit(last)), 0.98, "frame %d", i);
        cr_assert_float_eq(frame_at(i).camera.axes[0][2], 0, 1e-9, "frame %d", i);
        last = step;
    }
}

Test(keys, alone_each_is_the_single_request_and_overrules_what_conflicts)
{
    open_request("{'yaw': 1, 'exposure': 2, 'fov': 1, 'keys': [{}, {'yaw': 2},"
                 "{'pose': [1,0,0,0, 0,1,0,0, 0,0,1,-3], 'fx': 99}]}");
    cr_assert_eq(sequence.count, 3);
    cr_expect_str_eq(query_at(0), "yaw=1&fov=1&exposure=2");
    cr_expect_str_eq(query_at(1), "yaw=2&fov=1&exposure=2");
    cr_expect_str_eq(query_at(2), "pose=1,0,0,0,0,1,0,0,0,0,1,-3&fx=99&exposure=2");
}

Test(keys, a_scenes_own_view_gives_way_to_a_key_as_to_a_request)
{
    open_request("{'keys': [{}, {'width': 50, 'azimuth': 1}]}");
    struct frame_request view = request_parse("width=400&height=200&mode=captured&pitch=0.5");
    params_take_pinned(&request.params, &view.params);
    cr_expect_str_eq(query_at(0), "width=400&height=200&mode=captured&pitch=0.5");
    cr_expect_str_eq(query_at(1), "width=50&height=25&azimuth=1&pitch=0.5");
}

Test(keys, a_path_of_uneven_orbits_is_even_and_ends_on_its_keys)
{
    open_request("{'frames': 200, 'keys': [{'yaw': '340deg'}, {'yaw': '350deg'},"
                 "{'yaw': '80deg', 'pitch': 0.8, 'distance': 5}, {'yaw': 3}]}");
    expect_even_smooth_and_level();
    cr_expect_str_eq(query_at(0), request_spelling("yaw=340deg"));
    cr_expect_str_eq(query_at(199), "yaw=3");
    for (int i = 0; i < 200; i++) {
        struct frame frame = frame_at(i);
        cr_assert_float_eq(v3_dot(v3_unit(eye_at(i)), v3_load(frame.camera.axes[2])), -1, 1e-9);
    }
}

Test(keys, a_whole_turn_is_flown_and_anything_less_goes_the_short_way)
{
    open_request(
        "{'frames': 3, 'keys': [{'azimuth': '350deg'}, {'yaw': '360deg', 'azimuth': '30deg'}]}");
    struct frame opposite = request_resolve("yaw=180deg", &scene, NULL);
    cr_expect_lt(v3_length(v3_sub(eye_at(1), v3_load(opposite.camera.eye))), 1e-6);
    cr_expect_float_eq(frame_at(1).params.azimuth, M_PI / 18, 1e-6);
}

Test(keys, random_level_poses_give_an_even_and_level_path_through_them_all)
{
    uint64_t random = 5;
    for (int round = 0; round < 5; round++) {
        const char *keys = "{}";
        struct v3 eyes[5];
        double yaw = 0;
        for (size_t i = 0; i < COUNT_OF(eyes); i++) {
            yaw += random_between(&random, 0.4, 1.2);
            struct frame view = request_resolve(
                scratch_text("yaw=%g&pitch=%g", yaw, random_between(&random, 0, 0.4)), &scene,
                NULL);
            double pose[12];
            eyes[i] = v3_load(view.camera.eye);
            pose_store(pose, m3_load(view.camera.axes), eyes[i]);
            keys = scratch_text("%s,{'pose':'%.17g", keys, pose[0]);
            for (int n = 1; n < 12; n++)
                keys = scratch_text("%s,%.17g%s", keys, pose[n], n == 11 ? "'}" : "");
        }
        open_request(scratch_text("{'frames': 200, 'keys': [%s]}", keys));
        expect_even_smooth_and_level();
        for (size_t i = 0; i < COUNT_OF(eyes); i++) {
            double nearest = INFINITY;
            for (int frame = 0; frame < 200; frame++)
                nearest = fmin(nearest, v3_length(v3_sub(eye_at(frame), eyes[i])));
            cr_expect_lt(nearest, 0.6 * v3_length(v3_sub(eye_at(1), eye_at(0))));
        }
    }
}

Test(keys, a_camera_lends_its_lens_and_size_to_the_frames_between)
{
    struct camera camera = {.name = "",
                            .width = 64,
                            .height = 48,
                            .eye = {0, -4, 0},
                            .axes = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
                            .fx = 60,
                            .fy = 60,
                            .cx = 30,
                            .cy = 24,
                            .lens = {.kind = LENS_OPENCV, .distortion = {0.1}}};
    struct error err;
    cameras = camera_set_of_one(&camera, &err);
    open_request(
        "{'frames': 5, 'keys': [{'camera': 0}, {'camera': 0, 'exposure': 1}, {'yaw': 1}]}");
    struct frame resting = frame_at(1);
    expect_vector(resting.camera.eye, 0, -4, 0);
    expect_vector(
        (double[]){resting.camera.fx, resting.camera.cx, resting.camera.lens.distortion[0]}, 60, 30,
        0.1);
    for (int i = 0; i < 5; i++)
        cr_expect(frame_at(i).camera.width == 64 && frame_at(i).camera.height == 48);
    camera_set_destroy(cameras);
}

Test(keys, numbers_colours_and_lights_move_without_overshooting)
{
    open_request(
        "{'frames': 41, 'keys': ["
        "{'metallic': 0, 'light_color': '000000', 'lights': [{'type': 'point', 'position': [0, 0, "
        "0]}]},"
        "{'metallic': 1, 'lights': [{'type': 'point', 'position': [2, 0, 0]}], 'intensity': 3},"
        "{'metallic': 1, 'lights': [{'type': 'point', 'position': [4, 0, 0]}]}]}");
    for (int i = 1; i <= 40; i++) {
        struct frame before = frame_at(i - 1), frame = frame_at(i);
        cr_assert(frame.params.metallic >= before.params.metallic && frame.params.metallic <= 1);
        cr_assert_lt(fabs(frame.params.intensity - before.params.intensity), 0.3, "frame %d", i);
        cr_assert_float_eq(frame.params.lights.items[0].position[0], i / 10.0, 1e-9);
    }
    /* The slope is the secant's at the start, and 0 at the peak: 5/8 of the light. */
    cr_expect_eq(frame_at(10).params.light_color.rgb[1], 207);
    cr_expect_str_eq(request_spelling(query_at(10)), query_at(10));
}

Test(keys, one_frame_of_a_path_is_that_of_the_whole)
{
    const char *path = "'frames': 9, 'exposure': '0..2', 'keys': [{}, {'yaw': 1}, {'pitch': 1}]}";
    open_request(scratch_text("{%s", path));
    const char *fifth = query_at(5);
    open_request(scratch_text("{'frame': 5, %s", path));
    cr_expect_str_eq(query_at(0), fifth);
}

Test(keys, the_query_is_one_however_they_are_spelt_and_reads_back)
{
    open_request("{'keys': [{'mode': 1, 'yaw': '180deg'}, {'lights': [{'type': 'point', "
                 "'position': '1,2,3'}]}]}");
    const char *query = query_at(-1), *second = query_at(1);
    open_request("{'keys': [{'yaw': 3.141592653589793, 'mode': 'diffuse'},"
                 "{'lights': [{'position': [1, 2, 3], 'type': 'point'}]}]}");
    cr_expect_str_eq(query_at(-1), query);
    open_request(query);
    cr_expect_str_eq(query_at(-1), query);
    cr_expect_str_eq(query_at(1), second);
}

Test(keys, a_failure_names_the_key_and_the_parameter)
{
    static const char *const cases[][2] = {
        {"{'pitch': 9}", "keys[1]: pitch must be"},
        {"{'ywa': 1}", "ywa"},
        {"{'camera': 0}", "keys[1]: camera needs"},
        {"{'yaw': 1, 'camera': 0}", "keys[1]: camera conflicts with yaw"},
        {"{'yaw': '0..1'}", "keys[1]: yaw must be one value"},
        {"{'env': 'sky'}", "keys[1]: env cannot change from key to key"},
        {"{'keys': [{}]}", "keys[1]: keys cannot change"},
        {"{'width': 9}", "keys[1]: width cannot change"},
        {"{'lens': 'fisheye'}", "keys[1]: lens cannot change"},
        {"{'lights': [{'type': 'point', 'position': [0, 0, 0]}]}", "keys[1]: lights must be"},
        {"7", "keys[1] must be an object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err = {0};
        cr_expect_not(try_open(scratch_text("{'frames': 5, 'keys': [{}, %s]}", cases[i][0]), &err));
        cr_expect(strcmp(err.field, "keys") == 0 && strstr(err.message, cases[i][1]), "%s: %s",
                  err.field, err.message);
    }
}

Test(keys, objects_move_and_hold_what_the_next_key_lacks)
{
    open_request("{'frames': 5, 'keys': ["
                 "{'objects': [{'scene': 'a', 'position': [0, 0, 0], 'yaw': '350deg', "
                 "'roughness': 0.2, 'metallic': 1, 'crop': [0, 0, 0, 1, 1, 1]}]},"
                 "{'objects': [{'scene': 'a', 'position': [4, 0, 8], 'yaw': '30deg', 'scale': 5, "
                 "'roughness': 1, 'crop': [0, 0, 0, 1, 1, 5]}]}]}");
    struct object object = frame_at(1).params.objects.items[0];
    expect_vector(object.position, 1, 0, 2);
    expect_vector((double[]){sin(object.yaw), object.scale, object.crop[5]}, 0, 2, 2);
    expect_vector((double[]){object.roughness, object.metallic, cos(object.yaw)}, 0.4, 1, 1);
    cr_expect_str_eq(request_spelling(query_at(1)), query_at(1));
}

/* A stretch along the file's axes, then a turn about `axis`, and then a move along x. */
static void make_matrix(struct v3 stretch, struct v3 axis, double angle, double matrix[12])
{
    struct m3 linear = m3_multiply(m3_turn(axis, cos(angle), sin(angle)), m3_diagonal(stretch));
    pose_store(matrix, m3_transpose(linear), (struct v3){angle, 0, 0});
}

Test(keys, a_matrix_turns_evenly_and_keeps_its_shape_even_through_half_turns_and_mirrored)
{
    uint64_t random = 9;
    for (int round = 0; round < 20; round++) {
        struct v3 axis =
            v3_from_angles(random_between(&random, -3, 3), random_between(&random, -1, 1));
        struct v3 stretch = {round % 2 ? -1 : 1, random_between(&random, 0.01, 100), 3};
        double start = random_between(&random, -3, 3), matrix[12];
        double step = round < 4 ? M_PI - 1e-9 : random_between(&random, -3, 3);
        const char *keys = "";
        for (int key = 0; key < 3; key++) {
            make_matrix(stretch, axis, start + key * step, matrix);
            keys = scratch_text("%s,{'objects':[{'scene':'a','matrix':[%.17g", keys, matrix[0]);
            for (int n = 1; n < 12; n++)
                keys = scratch_text("%s,%.17g%s", keys, matrix[n], n == 11 ? "]}]}" : "");
        }
        open_request(scratch_text("{'frames': 9, 'keys': [%s]}", keys + 1));
        for (int i = 0; i < 9; i++) {
            struct object object = frame_at(i).params.objects.items[0];
            make_matrix(stretch, axis, start + i * step / 4, matrix);
            for (int n = 0; n < 12; n++)
                cr_assert_float_eq(object.matrix[n], matrix[n], 1e-6, "round %d, frame %d", round,
                                   i);
        }
    }
}

Test(keys, only_a_path_needs_the_same_objects_in_every_key)
{
    static const char *const cases[][2] = {
        {"", "keys[1]: objects must list the same scenes"},
        {"{'scene': 'b'}", "keys[1]: objects[0]: scene must be \"a\""},
        {"{'scene': 'a', 'position': [0, 0, 0]}", "keys[1]: objects[0]: along a path, give matrix"},
        {"{'scene': 'a', 'matrix': '-1,0,0,0,0,1,0,0,0,0,1,0'}", "matrix must mirror"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *keys =
            scratch_text("'objects': [{'scene': 'a', 'matrix': "
                         "'1,0,0,0,0,1,0,0,0,0,1,0'}], 'keys': [{}, {'objects': [%s]}]",
                         cases[i][0]);
        struct error err = {0};
        cr_expect_not(try_open(scratch_text("{'frames': 5, %s}", keys), &err));
        cr_expect(strstr(err.message, cases[i][1]), "%s", err.message);
        open_request(scratch_text("{%s}", keys));
        cr_expect_eq(frame_at(1).params.objects.count, i > 0);
        const char *query = query_at(-1);
        open_request(query);
        cr_expect_str_eq(query_at(-1), query);
    }
}
