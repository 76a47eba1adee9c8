/* Replies that are drawn while they are sent. */
#include <math.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/http/fixtures.h"

/* 160 GiB, of frames that are quick to draw. */
#define ENDLESS                                                                                    \
    "/v1/render?width=1024&height=1024&mode=captured&distance=100&format=npz&frames=10000"

TestSuite(streams, .timeout = 120);

static uint64_t read_until_closed(int fd, uint64_t most)
{
    static char part[MIB];
    uint64_t received = 0;
    for (ssize_t size; received < most && (size = recv(fd, part, sizeof part, 0)) > 0;)
        received += (uint64_t)size;
    return received;
}

/* Either array, the one that is drawn as it is sent and the one that is kept, takes two pieces. */
Test(streams, many_pieces_make_the_file_that_the_command_line_writes)
{
    START(NULL);
    struct blob reply = fetch("/v1/render?width=512&height=400&format=npz&frames=7&yaw=0..3&"
                              "layers=normal_map,normals");
    cr_expect_gt(reply.size, 40 * MIB);
    scratch_write("reply.npz", reply.data, reply.size);
    cr_expect(
        scratch_run("'%s' render width=512 height=400 frames=7 yaw=0..3 layers=normal_map,normals "
                    "-o file.npz 2>/dev/null && cmp file.npz reply.npz && "
                    "/usr/bin/python3 -m zipfile -t reply.npz | grep -qx 'Done testing'",
                    daemon_program()));
    cr_expect(http_get(server.http, TINY)->reused_connection);
    daemon_stop(&server);
}

Test(streams, a_long_data_set_keeps_few_of_its_views_and_draws_each_once)
{
    enum { VIEWS = 100, VIEW_BYTES = 32 * 32 * 24 };
    START(NULL);
    fetch(scratch_text(
        "/v1/render?width=32&height=32&format=npz&layers=depth,alpha&yaw=0..3&frames=%d", VIEWS));
    cr_expect_eq(daemon_metric(&server, "relightd_cache_misses_total"), VIEWS);
    cr_expect_eq(daemon_metric(&server, "relightd_cache_hits_total"), 0, "one job for each view");
    cr_expect_leq(daemon_metric(&server, "relightd_cache_bytes"), 10 * VIEW_BYTES);
    daemon_stop(&server);
}

Test(streams, a_view_is_splatted_once_for_all_its_surface_layers)
{
    START(write_scene("a.splat", 1));
    const char *layers =
        "format=npz&layers=depth,alpha,roughness,base_color,normal_map,median_depth";
    const char *misses = "relightd_cache_misses_total";
    fetch(scratch_text(TINY "&%s&frames=5&yaw=0..3&shadows=false", layers));
    cr_expect_eq(daemon_metric(&server, misses), 5);

    /* Taking a capture's light out makes its colour and roughness layers with shadows. */
    fetch(scratch_text(TINY "&%s&pitch=0.5", layers));
    double before = daemon_metric(&server, misses);
    fetch(scratch_text(TINY "&%s&frames=5&yaw=0..3&pitch=1", layers));
    cr_expect_eq(daemon_metric(&server, misses) - before, 2 * 5);
    daemon_stop(&server);
}

Test(streams, ten_thousand_poses_fit_in_a_request)
{
    static const char key[] =
        "{\"pose\": [[0.99999999999999989, 1.2345678901234567e-17, 1.2345678901234567e-17, "
        "0.12345678901234567], [1.2345678901234567e-17, 0.99999999999999989, "
        "1.2345678901234567e-17, 0.12345678901234567], [1.2345678901234567e-17, "
        "1.2345678901234567e-17, 0.99999999999999989, -4.1234567890123457]], \"fx\": 30},";
    struct bytes body = {0};
    struct error err;
    cr_assert(bytes_append(&body, "{\"keys\": [", 10, &err));
    for (int i = 0; i < 10000; i++)
        cr_assert(bytes_append(&body, key, strlen(key), &err));
    body.size--;
    cr_assert(bytes_append(&body, "]}", 3, &err));
    START(NULL);
    cr_expect_eq(SEND(.method = "POST", .path = TINY "&frame=9999", .body = body.data)->status,
                 200);
    SEND(.method = "POST", .path = TINY "&frame=10000", .body = body.data);
    http_assert_problem(server.http, 400, "0 to 9999");
    bytes_free(&body);
    daemon_stop(&server);
}

Test(streams, a_long_reply_holds_little_lets_others_by_and_ends_with_its_client)
{
    START(NULL);
    int fd = begin_get(ENDLESS, NULL);
    cr_assert_geq(read_until_closed(fd, 100 * MIB), 100 * MIB);
    fetch(TINY);
    cr_expect_lt(daemon_metric(&server, "relightd_reply_bytes_unsent"), 100 * MIB);
    close(fd);
    daemon_await_metric(&server, "relightd_reply_bytes_unsent", 0, 0);
    daemon_stop(&server);
}

Test(streams, a_reader_that_stalls_is_dropped)
{
    START("--timeout=1");
    int fd = begin_get(ENDLESS, NULL);
    daemon_await_metric(&server, "relightd_reply_bytes_unsent", 16 * MIB, INFINITY);
    daemon_await_metric(&server, "relightd_reply_bytes_unsent", 0, 0);
    close(fd);
    daemon_stop(&server);
}

Test(streams, a_failure_part_way_closes_the_connection_and_is_logged)
{
    START_FAULTY(NULL);
    int fd = begin_get(ENDLESS, NULL);
    cr_assert_eq(socket_status(fd), 200);
    inject_fault("lost-device");
    cr_expect_lt(read_until_closed(fd, GIB), GIB);
    close(fd);
    daemon_wait(&server);
    cr_expect_not_null(strstr(daemon_log(&server), "frames=10000\",\"status\":503"));
}

Test(streams, head_gives_the_length_of_an_array_and_refuses_what_get_would)
{
    START(NULL);
    const char *path = TINY "&format=npz&layers=depth,alpha&frames=3&yaw=0..1";
    const char *length = scratch_text("%zu", fetch(path).size);
    SEND(.method = "HEAD", .path = path);
    cr_expect_str_eq(http_header(server.http, "Content-Length"), length);
    cr_expect_eq(
        SEND(.method = "HEAD", .path = "/v1/render?format=npz&frames=2&width=8..16")->status, 400);
    daemon_stop(&server);
}
