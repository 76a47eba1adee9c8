#include <fcntl.h>
#include <unistd.h>

#include "tests/http/fixtures.h"
#include "tests/support/served.h"

TestSuite(catalog, .timeout = 120);

#define FRAME "/v1/render?width=16&height=16&scene="

static const char *etag_of(const char *path)
{
    const struct http_reply *reply = http_get(server.http, path);
    cr_assert_eq(reply->status, 200, "%s: %s", path, reply->text);
    return scratch_text("%s", http_header(server.http, "ETag"));
}

Test(catalog, a_scene_is_described)
{
    served_ply("runs/a b/point_cloud.ply", 12);
    served_cameras("runs/a b/cameras.json", 3);
    START(scratch_path("runs"));
    const char *id, *format, *materials, *version;
    int splats, dropped, degree;
    double largest_x;
    json_t *up, *cameras, *defaults;
    json_error_t error;
    cr_assert_eq(json_unpack_ex(http_get(server.http, "/v1/scenes/runs/a%20b")->json, &error, 0,
                                "{s:s, s:s, s:s, s:s, s:i, s:i, s:i, s:{s:[F]}, s:o, s:o, s:o}",
                                "id", &id, "format", &format, "materials", &materials, "version",
                                &version, "splats", &splats, "dropped", &dropped, "sh_degree",
                                &degree, "bounds", "max", &largest_x, "up", &up, "cameras",
                                &cameras, "defaults", &defaults),
                 0, "%s", error.text);
    cr_expect_str_eq(id, "runs/a b");
    cr_expect_str_eq(format, "ply");
    cr_expect_str_eq(materials, "estimated");
    cr_expect(splats == 12 && dropped == 0 && degree == 0 && largest_x > 0 && largest_x <= 1);
    cr_expect_eq(json_array_size(cameras), 3);
    cr_expect(json_equal(up, json_object_get(defaults, "up")));
    daemon_stop(&server);
}

Test(catalog, frames_follow_the_files_within_two_seconds)
{
    served_ply("runs/changed.ply", 3);
    served_ply("runs/cut.ply", 90);
    served_ply("runs/gone.ply", 3);
    START(scratch_path("runs"));
    const char *before = etag_of(FRAME "runs/changed.ply"), *cut = etag_of(FRAME "runs/cut.ply");
    etag_of(FRAME "runs/gone.ply");
    served_ply("runs/changed.ply", 4);
    cr_assert(scratch_run("rm runs/gone.ply && truncate -s 900 runs/cut.ply"));
    sleep(2);
    const char *after = etag_of(FRAME "runs/changed.ply");
    cr_expect_str_neq(after, before);
    cr_expect_str_eq(etag_of(FRAME "runs/cut.ply"), cut);
    cr_expect_eq(SEND(.path = FRAME "runs/cut.ply", .headers = {"If-None-Match: *"})->status, 304);
    cr_expect(strstr(http_header(server.http, "Relightd-Notice"),
                     "showing an earlier version of runs/cut.ply, because of cut.ply: the file is "
                     "incomplete"));
    http_get(server.http, FRAME "runs/gone.ply");
    http_assert_problem(server.http, 404, "runs/gone.ply");
    daemon_stop(&server);
    cr_expect(strstr(daemon_log(&server), "incomplete"));

    START(scratch_path("runs"));
    cr_expect_str_eq(etag_of(FRAME "runs/changed.ply"), after);
    http_get(server.http, FRAME "runs/cut.ply");
    http_assert_problem(server.http, 422, "runs/cut.ply: the file is incomplete");
    daemon_stop(&server);
}

Test(catalog, a_scene_past_the_budget_gets_507_and_the_rest_goes_on)
{
    served_ply("runs/a.ply", 3);
    served_splat("runs/b.splat", 1000000);
    START(scratch_path("runs"), "--gpu-memory=32M");
    http_get(server.http, FRAME "runs/b.splat");
    http_assert_problem(server.http, 507, "--gpu-memory");
    etag_of(FRAME "runs/a.ply");
    daemon_stop(&server);
}

Test(catalog, a_file_cut_while_it_is_read_gives_a_picture_or_a_message)
{
    served_ply("whole.ply", 100000);
    served_ply("runs/a.ply", 1);
    START(scratch_path("runs"));
    for (int round = 0; round < 8; round++) {
        cr_assert(scratch_run("cp whole.ply runs/%d.ply && "
                              "{ (sleep 0.00%d; truncate -s 9000 runs/%d.ply) & }",
                              round, round, round));
        const struct http_reply *reply =
            http_get(server.http, scratch_text("/v1/scenes/runs/%d.ply", round));
        if (reply->status == 200)
            cr_expect_eq(json_integer_value(json_object_get(reply->json, "splats")), 100000);
        else
            http_assert_problem(server.http, 422, "incomplete");
    }
    daemon_stop(&server);
}

Test(catalog, a_splat_file_is_incomplete_until_its_writer_closes_it)
{
    struct blob next = make_scene(2, 200);
    const char *paths[] = {write_scene("runs/a.splat", 1), write_scene("runs/b.splat", 1)};
    START(scratch_path("runs"));
    const char *before = etag_of(FRAME "runs/a.splat");
    int writers[COUNT_OF(paths)];
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        writers[i] = open(paths[i], O_WRONLY | O_TRUNC);
        cr_assert_eq(write(writers[i], next.data, 4096), 4096);
    }
    served_settle();
    cr_expect_str_eq(etag_of(FRAME "runs/a.splat"), before);
    http_get(server.http, FRAME "runs/b.splat");
    http_assert_problem(server.http, 422, "incomplete");

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        close(writers[i]);
    sleep(2);
    cr_expect_str_neq(etag_of(FRAME "runs/a.splat"), before);
    etag_of(FRAME "runs/b.splat");
    daemon_stop(&server);
}

Test(catalog, a_gltf_given_alone_reaches_only_the_buffers_beside_it)
{
    served_gltf_buffer("data/ok.bin", 0);
    served_gltf_buffer("letter.txt", 0);
    cr_assert(scratch_run("ln -s letter.txt link.bin"));
    START(served_gltf("ok.gltf", "data/ok.bin"), served_gltf("direct.gltf", "letter.txt"),
          served_gltf("linked.gltf", "link.bin"));
    fetch("/v1/scenes/ok.gltf");
    http_get(server.http, "/v1/scenes/direct.gltf");
    http_assert_problem(server.http, 422, "serve its folder");
    http_get(server.http, "/v1/scenes/linked.gltf");
    http_assert_problem(server.http, 422, "serve its folder");
    daemon_stop(&server);
}
