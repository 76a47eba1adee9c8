/* view.json: a scene's own defaults. */
#include "tests/http/fixtures.h"
#include "tests/support/served.h"

TestSuite(views, .timeout = 120);

#define PINNED "/v1/render?scene=runs/pinned"
#define PLAIN "/v1/render?scene=runs/plain"

static void start_with_view(const char *text)
{
    served_ply("runs/pinned/point_cloud.ply", 50);
    served_cameras("runs/pinned/cameras.json", 2);
    cr_assert(scratch_run("cp -r runs/pinned runs/plain"));
    scratch_write_text("runs/pinned/view.json", text);
    START(scratch_path("runs"));
}

/* A PNG names its scene, so these compare floats. */
static bool same_picture(const char *a, const char *b)
{
    return blobs_equal(fetch(scratch_text("%s&format=npy", a)),
                       fetch(scratch_text("%s&format=npy", b)));
}

/* Users keep these files. This is one as 0.2.0 took it, and every later version must draw it as the
 * query beside it says. Add to this test, and never change what it has. */
Test(views, the_stored_format_of_0_2_0_still_opens)
{
    start_with_view("\xEF\xBB\xBF{\r\n"
                    "  \"width\": 40, \"height\": 30.0, \"mode\": \"combined\", \"up\": \"z\",\r\n"
                    "  \"yaw\": \"30deg\", \"pitch\": 0.5, \"distance\": 4, \"fov\": 0.9,\r\n"
                    "  \"target\": [0.1, 0, 0], \"crop\": \"-1,-1,-1,1,1,0.5\",\r\n"
                    "  \"env\": \"studio\", \"shadows\": false, \"background\": \"#204060\",\r\n"
                    "  \"lights\": [{\"type\": \"point\", \"position\": [0, 0, 3]}]\r\n"
                    "}\r\n");
    cr_expect(same_picture(
        PINNED, PLAIN "&width=40&height=30&mode=combined&up=z&yaw=30deg&pitch=0.5&distance=4"
                      "&fov=0.9&target=0.1,0,0&crop=-1,-1,-1,1,1,0.5&env=studio&shadows=false"
                      "&background=204060&lights=[{\"type\":\"point\",\"position\":[0,0,3]}]"));
    daemon_stop(&server);
}

Test(views, a_request_wins_and_the_json_gives_the_defaults)
{
    start_with_view("{\"width\": 40, \"height\": 30, \"yaw\": 1, \"env\": \"sky\"}");
    cr_expect(same_picture(PINNED "&yaw=0&background=env",
                           PLAIN "&width=40&height=30&env=sky&background=env"));
    cr_expect(same_picture(PINNED "&camera=1", PLAIN "&camera=1&env=sky"));
    struct blob png = fetch(PINNED "&yaw=0");
    cr_expect(memmem(png.data, png.size, "yaw=0", 5), "its query would not make it again");

    const json_t *scene = http_get(server.http, "/v1/scenes/runs/pinned")->json;
    const json_t *defaults = json_object_get(scene, "defaults");
    cr_expect_eq(json_number_value(json_object_get(defaults, "yaw")), 1);
    cr_expect_str_eq(json_string_value(json_object_get(defaults, "env")), "sky");
    cr_expect_str_eq(json_string_value(json_object_get(defaults, "mode")), "combined");
    cr_expect_eq(json_array_size(json_object_get(scene, "camera_files")), 1);
    daemon_stop(&server);
}

Test(views, its_lens_sets_how_wide_a_request_may_look)
{
    start_with_view("{\"width\": 40, \"height\": 30, \"lens\": \"fisheye\"}");
    cr_expect(
        same_picture(PINNED "&fov=200deg", PLAIN "&width=40&height=30&lens=fisheye&fov=200deg"));
    const char *const too_wide[] = {PLAIN "&fov=200deg", PINNED "&fov=200deg&lens=pinhole"};
    for (size_t i = 0; i < COUNT_OF(too_wide); i++) {
        http_get(server.http, too_wide[i]);
        http_assert_problem(server.http, 400, "unless lens is fisheye");
    }
    daemon_stop(&server);
}

Test(views, a_broken_one_is_422_and_names_its_fault)
{
    const char *const cases[][2] = {{"{\"yaw\": 1,", "line 1"},
                                    {"{\"yaww\": 1}", "yaww"},
                                    {"{\"camera\": 0}", "has none"},
                                    {"{\"format\": \"jpeg\"}", "format is for a request"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        served_ply(scratch_text("runs/%zu.ply", i), 5);
        scratch_write_text(scratch_text("runs/%zu.view.json", i), cases[i][0]);
    }
    START(scratch_path("runs"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        http_get(server.http, scratch_text(TINY "&scene=runs/%zu.ply", i));
        http_assert_problem(server.http, 422, scratch_text("%zu.view.json: ", i));
        cr_expect(strstr(fetch(scratch_text("/v1/scenes/runs/%zu.ply", i)).data, cases[i][1]));
    }
    daemon_stop(&server);
}

#define OWN "/v1/scenes/uploads/alice/a"
#define OWN_FRAME TINY "&scene=uploads/alice/a.splat"

Test(views, one_is_stored_beside_an_upload_and_holds_at_once)
{
    START(token_option(), "--data", scratch_path("data"));
    act_as(ALICE);
    struct blob scene = make_scene(1, 200);
    SEND(.method = "PUT", .path = OWN ".splat", .body = scene.data, .body_size = scene.size);
    struct blob plain = fetch(OWN_FRAME), turned = fetch(OWN_FRAME "&yaw=1");

    cr_expect_eq(SEND(.method = "PUT", .path = OWN ".view.json", .body = "{\"yaw\":1}")->status,
                 201);
    cr_expect(blobs_equal(fetch(OWN_FRAME), turned));
    SEND(.method = "PUT", .path = OWN ".view.json", .body = "{\"yaw\":\"left\"}");
    http_assert_problem(server.http, 422, "yaw");
    SEND(.method = "PUT", .path = OWN ".view.json", .body = "{}", .token = BOB);
    http_assert_problem(server.http, 403, "another user");
    cr_expect_not(strstr(fetch("/v1/scenes").data, "view.json"));

    cr_expect_eq(SEND(.method = "DELETE", .path = OWN ".splat")->status, 204);
    SEND(.method = "PUT", .path = OWN ".splat", .body = scene.data, .body_size = scene.size);
    cr_expect(blobs_equal(fetch(OWN_FRAME), turned), "the view outlasts its scene");

    cr_expect_eq(SEND(.method = "DELETE", .path = OWN ".view.json")->status, 204);
    cr_expect(blobs_equal(fetch(OWN_FRAME), plain));
    daemon_stop(&server);
}
