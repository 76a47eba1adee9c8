#include <sys/socket.h>

#include "renderer/image/png_read.h"
#include "tests/http/fixtures.h"
#include "tests/support/served.h"

TestSuite(render, .timeout = 120);

static struct blob pixels_of(struct blob png, const char **query)
{
    struct image image;
    struct error err;
    char *text;
    cr_assert(png_decode((const uint8_t *)png.data, png.size, &image, &text, &err), "%s",
              err.message);
    if (query)
        *query = scratch_text("%s", text);
    struct blob pixels;
    pixels.data =
        scratch_read(scratch_write("raw", image.data.data, image.data.size), &pixels.size);
    bytes_free(&image.data);
    free(text);
    return pixels;
}

Test(render, get_and_post_give_the_published_pixel_in_the_same_bytes)
{
    START(NULL);
    struct blob png = fetch("/v1/render?width=256&height=192&azimuth=1");
    cr_expect_str_eq(http_header(server.http, "Content-Type"), "image/png");
    const uint8_t *centre = (const uint8_t *)pixels_of(png, NULL).data + (96 * 256 + 128) * 4;
    const int published[] = {126, 72, 43};
    for (int channel = 0; channel < 3; channel++)
        cr_expect_leq(abs(centre[channel] - published[channel]), 1);

    const struct http_reply *reply = SEND(.method = "POST", .path = "/v1/render?height=192",
                                          .body = "{\"azimuth\": 1, \"width\": 256}");
    cr_expect(blobs_equal(png, (struct blob){reply->text, reply->size}));
    cr_expect(reply->reused_connection);
    daemon_stop(&server);
}

Test(render, each_format_has_its_media_type)
{
    const char *const formats[][3] = {{"jpeg", "image/jpeg", "\xFF\xD8"},
                                      {"exr", "exr", "\x76\x2F\x31\x01"},
                                      {"npy", "application/", "\x93NUMPY"},
                                      {"png&bits=16", "image/png", "\x89PNG"},
                                      {"png&compression=small", "image/png", "\x89PNG"}};
    START(NULL);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct blob file = fetch(scratch_text(TINY "&format=%s", formats[i][0]));
        cr_expect(strstr(http_header(server.http, "Content-Type"), formats[i][1]));
        cr_expect_arr_eq(file.data, formats[i][2], strlen(formats[i][2]));
    }
    daemon_stop(&server);
}

Test(render, a_png_holds_the_query_that_reproduces_it_after_a_restart)
{
    const char *scene = write_scene("a b.splat", 1), *query;
    START(scene);
    struct blob png = fetch(scratch_text(TINY "&yaw=20deg&token=%s", server.address.token));
    const char *etag = scratch_text("%s", http_header(server.http, "ETag"));
    pixels_of(png, &query);
    cr_expect(strstr(query, "scene=a%20b.splat"), "%s", query);
    cr_expect_null(strstr(query, server.address.token));
    daemon_stop(&server);

    START(scene);
    cr_expect(blobs_equal(png, fetch(scratch_text("/v1/render?%s", query))));
    cr_expect_str_eq(http_header(server.http, "ETag"), etag);
    cr_expect(blobs_equal(png, fetch(TINY "&yaw=2e%2B1deg&scene=a+b.splat")));
    daemon_stop(&server);
}

Test(render, a_matching_etag_and_head_draw_nothing)
{
    START(NULL);
    fetch(TINY);
    const char *etag = scratch_text("%s", http_header(server.http, "ETag"));
    const char *condition = scratch_text("If-None-Match: \"other\", W/%s", etag);
    cr_expect_eq(SEND(.path = "/v1/render?height=24&width=32", .headers = {condition})->status,
                 304);
    cr_expect_str_eq(http_header(server.http, "ETag"), etag);
    cr_expect_eq(SEND(.method = "HEAD", .path = TINY)->status, 200);
    cr_expect_str_eq(http_header(server.http, "ETag"), etag);
    cr_expect_str_eq(http_header(server.http, "Content-Type"), "image/png");
    cr_expect_str_empty(http_header(server.http, "Content-Length"));
    cr_expect_eq(daemon_metric(&server, FRAMES_DRAWN), 1);
    cr_expect_eq(SEND(.path = TINY "&yaw=1", .headers = {condition})->status, 200);
    daemon_stop(&server);
}

Test(render, head_refuses_a_file_that_is_too_large_as_get_does)
{
    served_ply("runs/many/point_cloud.ply", 50);
    served_cameras("runs/many/cameras.json", 3601);
    START(scratch_path("runs"));
    const struct {
        const char *refused, *allowed, *words;
        int status;
    } cases[] = {
        {"width=8192&height=8192&format=exr&layers=captured,depth",
         "width=8192&height=4096&format=exr&layers=captured,depth", "1 GiB", 413},
        {"scene=runs/many&camera=all", "scene=runs/many&camera=all&frame=3600", "3600", 400}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = scratch_text("/v1/render?%s", cases[i].refused);
        SEND(.path = path);
        http_assert_problem(server.http, cases[i].status, cases[i].words);
        cr_expect_eq(SEND(.method = "HEAD", .path = path)->status, cases[i].status, "%s", path);
        cr_expect_eq(SEND(.path = path, .headers = {"If-None-Match: *"})->status, cases[i].status);
        path = scratch_text("/v1/render?%s", cases[i].allowed);
        cr_expect_eq(SEND(.method = "HEAD", .path = path)->status, 200, "%s", path);
    }
    daemon_stop(&server);
}

Test(render, a_304_states_the_true_length_or_none)
{
    START(NULL);
    cr_expect_eq(SEND(.path = TINY, .headers = {"If-None-Match: *"})->status, 304);
    cr_expect_str_empty(http_header(server.http, "Content-Length"));
    const char *const paths[] = {TINY, "/", "/v1/scenes", "/v1/environments"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *size = scratch_text("%zu", fetch(paths[i]).size);
        const char *condition = scratch_text("If-None-Match: %s", http_header(server.http, "ETag"));
        cr_expect_eq(SEND(.path = paths[i], .headers = {condition})->status, 304, "%s", paths[i]);
        cr_expect_str_eq(http_header(server.http, "Content-Length"), size);
        cr_expect(SEND(.path = "/healthz")->reused_connection);
    }
    daemon_stop(&server);
}

Test(render, a_condition_that_fails_on_a_post_is_412)
{
    START(NULL);
    fetch(TINY);
    const char *etag = scratch_text("%s", http_header(server.http, "ETag"));
    SEND(.method = "POST", .path = TINY, .body = "{}",
         .headers = {scratch_text("If-None-Match: %s", etag)});
    http_assert_problem(server.http, 412, "If-None-Match");
    SEND(.path = TINY, .headers = {scratch_text("If-Match: W/%s", etag)});
    http_assert_problem(server.http, 412, "If-Match");
    cr_expect_eq(SEND(.path = TINY, .headers = {scratch_text("If-Match: %s", etag)})->status, 200);
    daemon_stop(&server);
}

Test(render, replies_with_no_body_end_with_their_head)
{
    START(NULL);
    fetch(TINY);
    int fd =
        socket_open(server.port, "GET " TINY " HTTP/1.1\r\n" HOST "If-None-Match: *\r\n\r\n"
                                 "HEAD " TINY " HTTP/1.1\r\n" HOST "Connection: close\r\n\r\n");
    char replies[2048] = "";
    recv(fd, replies, sizeof replies - 1, MSG_WAITALL);
    const char *second = strstr(replies, "\r\n\r\n");
    cr_assert(second && second == strstr(replies, "\r\n\r\nHTTP/1.1 200"), "%s", replies);
    cr_expect_str_eq(strstr(second + 1, "\r\n\r\n"), "\r\n\r\n");
    daemon_stop(&server);
}

Test(render, server_timing_names_the_stages_and_on_request_the_passes)
{
    START(NULL);
    fetch(TINY);
    const char *timing = http_header(server.http, "Server-Timing");
    const char *const stages[] = {"queue", "splat", "shade", "encode", "total"};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        cr_expect(strstr(timing, scratch_text("%s;dur=", stages[i])), "%s", timing);
    cr_expect_gt(strtod(strstr(timing, "splat;dur=") + strlen("splat;dur="), NULL), 0);
    cr_expect_null(strstr(timing, "pass."));
    SEND(.path = TINY, .headers = {"Relightd-Profile: passes"});
    cr_expect(strstr(http_header(server.http, "Server-Timing"), ", pass."));
    daemon_stop(&server);
}

Test(render, a_bad_parameter_is_named_and_the_connection_goes_on)
{
    const char *const cases[][3] = {{"widht=3", "widht", "widht"},
                                    {"width=3&width=4", "width", "width"},
                                    {"intensity=nan", "intensity", "12"},
                                    {"width=8193", "width", "8192"},
                                    {"width", "width", "width"},
                                    {"width=3%004", "width", "width"},
                                    {"%FF%22=1", "?\"", "?\""},
                                    {"token=a&token=b", "token", "twice"},
                                    {"frames=3&format=jpeg", "format", "frame=K"},
                                    {"frames=3601", "frames", "3600"}};
    START(NULL);
    fetch("/healthz");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct http_reply *reply = SEND(.path = scratch_text("/v1/render?%s", cases[i][0]));
        http_assert_problem(server.http, 400, cases[i][2]);
        cr_expect_str_eq(http_member(reply, "parameter"), cases[i][1]);
        cr_expect(reply->reused_connection);
    }
    SEND(.method = "POST", .path = "/v1/render", .body = "{\"width\": NaN}");
    http_assert_problem(server.http, 400, "JSON");
    SEND(.path = TINY "&scene=absent");
    http_assert_problem(server.http, 404, "absent");
    fetch(TINY);
    daemon_stop(&server);
}

Test(render, thousands_of_query_names_get_an_answer)
{
    char names[8000] = "";
    for (size_t at = 0; at < sizeof names - 1; at++)
        names[at] = at % 2 ? '&' : 'a';
    START(NULL);
    SEND(.path = scratch_text("/v1/render?%s", names));
    http_assert_problem(server.http, 400, "unknown parameter");
    daemon_stop(&server);
}

Test(render, an_unreadable_scene_is_422_and_the_others_go_on)
{
    scratch_write("scenes/bad.ply", "hello", 5);
    write_scene("scenes/good.splat", 1);
    START(scratch_path("scenes"));
    SEND(.path = TINY "&scene=scenes/bad.ply");
    http_assert_problem(server.http, 422, "bad.ply");
    fetch(TINY "&scene=scenes/good.splat");
    daemon_stop(&server);
}

Test(render, a_sweep_is_an_animated_png_of_the_single_frames)
{
    START(NULL);
    struct blob sweep = fetch(TINY "&frames=7&azimuth=0..3.5");
    scratch_write("sweep.png", sweep.data, sweep.size);
    cr_assert(scratch_run("ffmpeg -v error -i sweep.png -f rawvideo -pix_fmt rgba frames"));
    size_t size, frame_size = 32 * 24 * 4;
    const char *frames = scratch_read(scratch_path("frames"), &size);
    cr_assert_eq(size, 7 * frame_size);
    for (int k = 0; k < 7; k++) {
        struct blob single = fetch(scratch_text(TINY "&azimuth=%g", k * 0.5));
        cr_expect(blobs_equal(pixels_of(single, NULL),
                              (struct blob){frames + k * frame_size, frame_size}));
        cr_expect(
            blobs_equal(single, fetch(scratch_text(TINY "&frames=7&azimuth=0..3.5&frame=%d", k))));
    }
    daemon_stop(&server);
}
