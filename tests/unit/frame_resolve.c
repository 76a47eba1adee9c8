#include <criterion/criterion.h>

#include "renderer/base/geometry.h"
#include "renderer/base/numbers.h"
#include "renderer/params/query.h"
#include "renderer/params/rules.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"

TestSuite(resolve, .timeout = 60);

static const struct scene_info capture = {
    .header.up = {0, -1, 0}, .centre = {10, 20, 30}, .radius = 2};
static const struct scene_info ellipsoid = {
    .kind = SCENE_ELLIPSOID, .header = {.up = {0, 1, 0}, .has_materials = true}, .radius = 1.5};

static struct camera cameras[] = {
    {.name = "a",
     .width = 1001,
     .height = 500,
     .axes = {{1}, {0, 1}, {0, 0, 1}},
     .eye = {1, 2, 3},
     .fx = 800,
     .fy = 400,
     .cx = 520.5,
     .cy = 250},
    {.name = "b", .width = 10000, .height = 10, .fx = 1, .fy = 1, .lens = {LENS_OPENCV, {0.1}}},
    {.name = "c", .width = 10, .height = 10, .fx = 1, .fy = 1, .fault = "its lens is odd"},
};
static const struct camera_set inria = {.format = CAMERAS_INRIA, .count = 3, .cameras = cameras};

static struct frame of_capture(const char *query)
{
    return request_resolve(query, &capture, &inria);
}

Test(resolve, a_capture_is_shown_as_captured_until_a_light_or_material_is_named)
{
    cr_expect_eq(of_capture("yaw=1&exposure=1&time=0.5").params.mode, MODE_CAPTURED);
    cr_expect_eq(of_capture("mode=captured&azimuth=1").params.mode, MODE_CAPTURED);
    static const char *const lit[] = {"azimuth=-0.6", "roughness=1", "env=sky", "shadows=1",
                                      "lights=[]"};
    for (size_t i = 0; i < COUNT_OF(lit); i++)
        cr_expect_eq(of_capture(lit[i]).params.mode, MODE_COMBINED, "%s", lit[i]);
    struct scene_info stored = capture;
    stored.header.has_materials = stored.header.antialiased = true;
    struct frame_params params = request_resolve("", &stored, NULL).params;
    cr_expect(params.mode == MODE_COMBINED && params.shading == SHADING_PIXEL && params.antialias);
    cr_expect(params.shadows && params.shadow_range == 2.6);
}

Test(resolve, other_lights_put_out_the_main_one_unless_it_is_named)
{
    cr_expect_eq(of_capture("").params.intensity, 3);
    cr_expect_eq(of_capture("env=sky&shadows=1").params.intensity, 0);
    cr_expect_eq(of_capture("lights=[]").params.intensity, 0);
    cr_expect_eq(of_capture("env=sky&light_color=ffffff").params.intensity, 3);
    cr_expect_eq(of_capture("env=sky&intensity=2").params.intensity, 2);
}

Test(resolve, the_background_follows_the_mode_and_format)
{
    cr_expect_eq(of_capture("mode=4").params.background.kind, BACKGROUND_SLATE);
    static const char *const black[] = {"", "mode=depth", "mode=0&format=exr", "mode=3&format=npy"};
    for (size_t i = 0; i < COUNT_OF(black); i++) {
        struct background background = of_capture(black[i]).params.background;
        cr_expect(background.kind == BACKGROUND_COLOR && background.color.rgb[1] == 0, "%s",
                  black[i]);
    }
}

Test(resolve, the_ellipsoid_has_its_published_camera_and_deformation)
{
    struct frame frame = request_resolve("yaw=0.8&time=0.25", &ellipsoid, NULL);
    expect_vector(frame.camera.eye, 4.2 * sin(0.8), 0.5, 4.2 * cos(0.8));
    cr_expect_float_eq(frame.camera.fy, 270 / tan(M_PI / 8), 1e-9);
    cr_expect(frame.camera.near == 0.05 && frame.params.shading == SHADING_SPLAT);
    expect_vector(frame.stretch, 1.4, 1.15, 0.65);
    expect_vector(frame.turn[0], 0, 0, 1);
    expect_vector(frame.turn[2], -1, 0, 0);
}

Test(resolve, the_orbit_and_lights_use_the_upright_frame)
{
    static const struct {
        const char *up;
        struct v3 front, right; /* in the file: upright +Z and +X */
    } cases[] = {
        {"y", {0, 0, 1}, {1, 0, 0}},  {"-y", {0, 0, -1}, {1, 0, 0}},
        {"z", {0, -1, 0}, {1, 0, 0}}, {"-z", {0, 1, 0}, {1, 0, 0}},
        {"x", {0, 0, 1}, {0, -1, 0}}, {"0,-4,3", {0, -0.6, -0.8}, {1, 0, 0}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct frame frame =
            of_capture(scratch_text("up=%s&pitch=0&distance=5&azimuth=90deg&elevation=0&lights=[{"
                                    "\"type\":\"directional\",\"azimuth\":0}]",
                                    cases[i].up));
        struct v3 front = cases[i].front;
        struct v3 right = cases[i].right;
        expect_vector(frame.camera.eye, 10 + 5 * front.x, 20 + 5 * front.y, 30 + 5 * front.z);
        expect_vector(frame.camera.axes[0], right.x, right.y, right.z);
        expect_vector(frame.light, right.x, right.y, right.z);
        expect_vector(frame.params.lights.items[0].direction, front.x, front.y, front.z);
    }
}

Test(resolve, a_scene_is_stretched_about_its_centre_and_turned_about_its_base)
{
    struct scene_info leaning = capture;
    for (int stance = 0; stance < STANCES; stance++)
        v3_store(leaning.bases[stance], (struct v3){10.5, 20, 29});
    expect_vector(request_resolve("up=z&scale=2,1,1", &leaning, NULL).place, 10, 20, 30);
    struct frame frame = request_resolve("time=0.25&up=z&scale=2,1,1", &leaning, NULL);
    expect_vector(frame.centre, 10, 20, 30);
    expect_vector(frame.place, 11, 19, 30);
    expect_vector(frame.stretch, 2, 1, 1);
    expect_vector(frame.turn[0], 0, -1, 0);
    expect_vector(frame.turn[1], 1, 0, 0);
}

Test(resolve, a_pose_is_camera_to_world_in_either_convention)
{
    struct frame_camera camera = of_capture("pose=0,0,2,7,2,0,0,8,0,2,0,9").camera;
    expect_vector(camera.eye, 7, 8, 9);
    expect_vector(camera.axes[0], 0, 1, 0);
    expect_vector(camera.axes[2], 1, 0, 0);
    camera = of_capture("pose=0,0,1,7,1,0,0,8,0,1,0,9&axes=opengl").camera;
    expect_vector(camera.axes[1], 0, 0, -1);
    expect_vector(camera.axes[2], -1, 0, 0);
}

Test(resolve, size_and_intrinsics_follow_the_camera_unless_given)
{
    static const struct {
        const char *query;
        int width, height;
        double fx, fy, cx, cy;
    } cases[] = {
        {"camera=0", 1001, 500, 800, 400, 520.5, 250},
        {"camera_name=a&height=1000", 2002, 1000, 1600, 800, 1041, 500},
        {"camera=0&width=100", 100, 50, 80000 / 1001.0, 40, 52050 / 1001.0, 25},
        {"camera=0&width=250&height=250", 250, 250, 400, 200, 135, 125},
        {"camera=0&fov=90deg&cx=3", 1001, 500, 500, 250, 3, 250},
        {"camera=0&fx=100", 1001, 500, 100, 50, 520.5, 250},
        {"lens=equirect", 960, 480, 480 / M_PI, 480 / M_PI, 480, 240},
        {"camera=0&lens=equirect&width=100", 100, 50, 50 / M_PI, 50 / M_PI, 50, 25},
        {"lens=fisheye&fov=270deg", 960, 540, 360 / M_PI, 360 / M_PI, 480, 270},
        {"camera=0&lens=fisheye", 1001, 500, 800, 400, 520.5, 250},
        {"lens=orthographic&fov=90deg&distance=10", 960, 540, 27, 27, 480, 270},
        {"lens=orthographic&fx=9", 960, 540, 9, 9, 480, 270},
        {"fx=100", 960, 540, 100, 100, 480, 270},
        {"width=160&fy=7&fx=9&cy=-1", 160, 90, 9, 7, 80, -1},
        {"height=1080&fx=9", 1920, 1080, 9, 9, 960, 540},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct frame_camera camera = of_capture(cases[i].query).camera;
        cr_expect(camera.width == cases[i].width && camera.height == cases[i].height, "%s",
                  cases[i].query);
        expect_vector((double[]){camera.fx, camera.fy, camera.cx}, cases[i].fx, cases[i].fy,
                      cases[i].cx);
        cr_expect_float_eq(camera.cy, cases[i].cy, 1e-9, "%s", cases[i].query);
    }
}

Test(resolve, near_is_the_trainers_only_with_its_camera)
{
    cr_expect_eq(of_capture("camera=0").camera.near, 0.2);
    cr_expect_eq(of_capture("").camera.near, 0.02);
    cr_expect_eq(of_capture("camera=0&near=1").camera.near, 1);
    struct camera_set transforms = inria;
    transforms.format = CAMERAS_TRANSFORMS;
    cr_expect_eq(request_resolve("camera=0", &capture, &transforms).camera.near, 0.02);
    struct scene_info large = {.radius = 500};
    cr_expect_eq(request_resolve("", &large, NULL).camera.near, 0.2);
}

Test(resolve, the_first_view_stands_among_cameras_that_are_inside_the_scene)
{
    struct camera_set set = inria;
    set.survey = (struct camera_survey){.has_up = true,
                                        .up = {0, 0, 1},
                                        .middle = {10.5, 20, 30},
                                        .distance = 1,
                                        .pitch = 0.4,
                                        .fov = 1};
    struct frame_params params = request_resolve("", &capture, &set).params;
    expect_vector(params.up, 0, 0, 1);
    expect_vector(params.target, 10.5, 20, 30);
    expect_vector((double[]){params.distance, params.pitch, params.fov}, 1, 0.4, 1);

    double whole = of_capture("").params.distance;
    cr_expect_gt(whole, 2 * capture.radius);
    set.survey.distance = 20;
    cr_expect_eq(request_resolve("", &capture, &set).params.distance, whole);
    set.survey.distance = 1;
    set.survey.middle[0] = 100;
    cr_expect_eq(request_resolve("", &capture, &set).params.distance, whole);
}

Test(resolve, the_first_view_stays_inside_a_sky_shell)
{
    struct scene_info outdoors = capture;
    outdoors.sky_distance = 4;
    struct frame_params params = request_resolve("width=100&height=400", &outdoors, NULL).params;
    cr_expect(params.distance > outdoors.radius && params.distance < outdoors.sky_distance);
    cr_expect_gt(params.fov, M_PI / 4);
    outdoors.sky_distance = 400;
    cr_expect_eq(request_resolve("", &outdoors, NULL).params.distance,
                 of_capture("").params.distance);
}

Test(resolve, what_cannot_be_drawn_is_refused)
{
    static const char *const cases[][3] = {
        {"camera=3", "camera", "from 0 to 2"},
        {"camera_name=d", "camera_name", "first is named \"a\""},
        {"camera=1", "width", "8192"},
        {"lens=pinhole&distortion=0.1", "distortion", "lens=pinhole"},
        {"lens=fisheye&distortion=0,0,0,0,1", "distortion", "4 numbers"},
        {"lens=equirect&fx=10", "lens", "full turn"},
        {"camera=0&height=8000", "height", "8192"},
        {"camera=2", "camera", "camera 2: its lens is odd"},
        {"width=4097&height=4096&samples=2", "samples", "8192x8192"},
        {"up=y..-y&frames=2&frame=1", "up", "0,0,0"},
        {"pose=1,0,0,0,0,1,0,0,0,0,1,0..-1,0,0,0,0,1,0,0,0,0,-1,0&frames=2&frame=1", "pose",
         "half a turn"},
    };
    struct frame frame;
    struct error err;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_assert_not(request_try_resolve(cases[i][0], &capture, &inria, &frame, &err), "%s",
                      cases[i][0]);
        cr_expect_str_eq(err.field, cases[i][1]);
        cr_expect(strstr(err.message, cases[i][2]), "%s", err.message);
    }
    cr_expect_not(request_try_resolve("camera=0", &capture, NULL, &frame, &err));
    of_capture("width=4096&height=4096&samples=2");
}

Test(resolve, pinned_defaults_fill_what_a_request_leaves_open_and_spoil_nothing)
{
    static const char *const cases[][3] = {
        {"yaw=1&up=z&env=sky", "pitch=0.5", "env=sky&yaw=1&pitch=0.5&up=z"},
        {"yaw=1", "yaw=0", "yaw=0"},
        {"yaw=1&fov=1&width=9&up=z", "camera=0", "camera=0&up=z"},
        {"fov=1&mode=captured", "fx=9&roughness=1", "roughness=1&fx=9"},
        {"mode=diffuse", "roughness=1", "mode=diffuse&roughness=1"},
        {"width=100&height=200", "width=50", "width=50&height=100"},
        {"background=transparent", "format=jpeg", "format=jpeg"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct frame_params pinned = request_parse(cases[i][0]).params;
        struct frame_params params = request_parse(cases[i][1]).params;
        params_take_pinned(&params, &pinned);
        struct bytes query = {0};
        struct error err;
        cr_assert(frame_params_query(&params, &query, &err));
        cr_expect_str_eq((const char *)query.data, cases[i][2]);
        bytes_free(&query);
    }
}

Test(resolve, a_scene_with_its_own_camera_is_first_seen_through_it)
{
    struct scene_info scene = capture;
    scene.header.has_camera = true;
    scene.header.camera = cameras[0];
    struct frame frame = request_resolve("width=1001&height=500", &scene, NULL);
    expect_vector(frame.camera.eye, 1, 2, 3);
    expect_vector((double[]){frame.camera.fx, frame.camera.fy, frame.camera.cx}, 800, 400, 520.5);
    expect_vector(request_resolve("pitch=0", &scene, NULL).camera.eye, 1, 2, 3);
    expect_vector(request_resolve("yaw=180deg", &scene, NULL).camera.eye, 1, 2, 57);
}

Test(resolve, the_lens_is_the_cameras_unless_the_request_says_otherwise)
{
    static const struct {
        const char *query;
        int kind;
        double k1;
    } cases[] = {
        {"camera=1&width=100", LENS_OPENCV, 0.1},
        {"camera=1&width=100&lens=opencv", LENS_OPENCV, 0.1},
        {"camera=1&width=100&lens=fisheye", LENS_FISHEYE, 0},
        {"camera=1&width=100&distortion=0", LENS_PINHOLE, 0},
        {"distortion=-0.2,0,0,0", LENS_OPENCV, -0.2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct lens lens = of_capture(cases[i].query).camera.lens;
        cr_expect(lens.kind == cases[i].kind && lens.distortion[0] == cases[i].k1, "%s",
                  cases[i].query);
    }
    request_expect_refusal("fov=200deg", "fov", "179.336deg, unless lens is fisheye");
}
