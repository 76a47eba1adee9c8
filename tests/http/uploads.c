#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/http/fixtures.h"

TestSuite(uploads, .timeout = 120);

#define OWN "/v1/scenes/uploads/alice/a.splat"
#define PUT(blob, ...)                                                                             \
    SEND(.method = "PUT", .path = OWN, .body = (blob).data, .body_size = (blob).size, __VA_ARGS__)

enum { LARGE_SPLATS = 100000 }; /* several of the batches that go to disk */

static void start_with(const char *option)
{
    START_FAULTY(token_option(), "--data", scratch_path("data"), option);
    act_as(ALICE);
}

static void assert_only_file_is(struct blob expected)
{
    scratch_write("expected", expected.data, expected.size);
    cr_assert(scratch_run("[ $(find data -type f -size +0 | wc -l) = 1 ] && "
                          "cmp expected $(find data -name a.splat -perm 600)"));
}

static struct blob store_first(void)
{
    struct blob first = make_scene(1, 200);
    cr_assert_eq(PUT(first, .token = ALICE)->status, 201);
    return first;
}

static int send_half_an_upload(void)
{
    struct blob large = make_scene(2, LARGE_SPLATS);
    int fd = socket_open(server.port, scratch_text("PUT " OWN "?token=" ALICE " HTTP/1.1\r\n" HOST
                                                   "Content-Length: %zu\r\n\r\n",
                                                   2 * large.size));
    cr_assert(socket_send(fd, large.data, large.size));
    daemon_await_metric(&server, "relightd_uploads_running", 1, 1);
    return fd;
}

Test(uploads, a_scene_is_stored_drawn_replaced_and_removed)
{
    start_with(NULL);
    assert_only_file_is(store_first());
    const char *view = TINY "&scene=uploads/alice/a.splat";
    struct blob before = fetch(view);
    const char *condition = scratch_text("If-None-Match: %s", http_header(server.http, "ETag"));

    struct blob second = make_scene(2, 200);
    PUT(second, .headers = {"If-None-Match: *"});
    http_assert_problem(server.http, 412, "a.splat");
    cr_expect_eq(PUT(second, .token = ALICE)->status, 200);
    const struct http_reply *after = SEND(.path = view, .headers = {condition});
    cr_expect_eq(after->status, 200);
    cr_expect_not(blobs_equal(before, (struct blob){after->text, after->size}));

    cr_expect_eq(SEND(.method = "DELETE", .path = OWN)->status, 204);
    cr_expect_eq(SEND(.path = view)->status, 404);
    cr_expect_eq(SEND(.method = "DELETE", .path = OWN)->status, 404);
    daemon_stop(&server);
}

Test(uploads, a_large_body_arrives_whole_however_it_is_sent)
{
    const char *const ways[] = {"Expect:", "Expect: 100-continue", "Transfer-Encoding: chunked"};
    start_with(NULL);
    for (unsigned i = 0; i < COUNT_OF(ways); i++) {
        struct blob large = make_scene(i, LARGE_SPLATS);
        cr_assert_eq(PUT(large, .headers = {ways[i]})->status, i == 0 ? 201 : 200);
        assert_only_file_is(large);
    }
    daemon_stop(&server);
}

Test(uploads, a_map_is_stored_and_lights_a_scene)
{
    const char map[] =
        "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\x40\x20\x81\x20\x40\x80\x81";
    const char *path = "/v1/environments/uploads/alice/m.hdr";
    start_with(NULL);
    cr_expect_str_eq(http_member(SEND(.method = "PUT", .path = path, .body = map), "id"),
                     "uploads/alice/m.hdr");
    cr_expect(strstr(fetch("/v1/environments").data, "uploads/alice/m.hdr"));
    fetch(TINY "&env=uploads/alice/m.hdr");
    cr_expect_eq(SEND(.method = "DELETE", .path = path)->status, 204);
    daemon_stop(&server);
}

Test(uploads, refusals_leave_the_stored_file_whole)
{
    start_with("--max-upload=1M");
    struct blob first = store_first(), large = make_scene(2, LARGE_SPLATS);
    PUT(make_scene(3, 10), .token = BOB);
    http_assert_problem(server.http, 403, "");
    SEND(.method = "DELETE", .path = OWN, .token = BOB);
    http_assert_problem(server.http, 403, "");
    SEND(.method = "PUT", .path = OWN, .body = "not a scene");
    http_assert_problem(server.http, 422, "a.splat");
    PUT(large, .headers = {"Expect: 100-continue"});
    http_assert_problem(server.http, 413, "");
    PUT(large, .headers = {"Transfer-Encoding: chunked"});
    http_assert_problem(server.http, 413, "");
    assert_only_file_is(first);
    daemon_stop(&server);

    START(token_option());
    PUT(first, .token = ALICE);
    http_assert_problem(server.http, 403, "--data");
    daemon_stop(&server);
}

Test(uploads, a_part_of_a_file_never_replaces_it)
{
    start_with(NULL);
    struct blob first = store_first();
    struct blob tail = {first.data + first.size / 2, first.size / 2};
    PUT(tail, .headers = {"Content-Range: bytes 3200-6399/6400"});
    http_assert_problem(server.http, 400, "Content-Range");
    assert_only_file_is(first);
    daemon_stop(&server);
}

static const char *if_match_last_reply(void)
{
    return scratch_text("If-Match: %s", http_header(server.http, "ETag"));
}

Test(uploads, if_match_guards_against_a_lost_update)
{
    start_with(NULL);
    struct blob second = make_scene(2, 200), third = make_scene(3, 200);
    PUT(second, .headers = {"If-Match: *"});
    http_assert_problem(server.http, 412, "does not exist");
    store_first();
    const char *first_tag = if_match_last_reply();
    fetch(OWN);
    cr_expect_str_eq(if_match_last_reply(), first_tag);

    /* The condition holds when this one begins, and no longer when it ends. */
    int late = socket_open(server.port, scratch_text("PUT " OWN "?token=" ALICE " HTTP/1.1\r\n" HOST
                                                     "%s\r\nContent-Length: %zu\r\n\r\n",
                                                     first_tag, third.size));
    daemon_await_metric(&server, "relightd_uploads_running", 1, 1);
    cr_expect_eq(PUT(second, .headers = {first_tag})->status, 200);
    const char *second_tag = if_match_last_reply();
    cr_assert(socket_send(late, third.data, third.size));
    cr_expect_eq(socket_status(late), 412);
    close(late);

    PUT(third, .headers = {first_tag});
    http_assert_problem(server.http, 412, "it has changed");
    cr_expect_eq(SEND(.method = "DELETE", .path = OWN, .headers = {first_tag})->status, 412);
    assert_only_file_is(second);
    cr_expect_eq(SEND(.method = "DELETE", .path = OWN, .headers = {second_tag})->status, 204);
    daemon_stop(&server);
}

Test(uploads, a_full_disk_is_507_and_loses_nothing)
{
    start_with(NULL);
    struct blob first = store_first();
    inject_fault("full-disk");
    PUT(make_scene(2, 200), .token = ALICE);
    http_assert_problem(server.http, 507, "space");
    end_fault("full-disk");

    /* This time the kernel itself fails a write, half-way. */
    cr_assert_eq(prlimit(server.pid, RLIMIT_FSIZE, &(struct rlimit){2 * MIB, 2 * MIB}, NULL), 0);
    struct blob large = make_scene(2, LARGE_SPLATS);
    PUT(large, .token = ALICE);
    http_assert_problem(server.http, 507, "");
    assert_only_file_is(first);
    fetch(TINY "&scene=uploads/alice/a.splat");
    daemon_stop(&server);
}

Test(uploads, a_client_or_a_daemon_that_dies_half_way_loses_nothing)
{
    start_with(NULL);
    struct blob first = store_first();
    close(send_half_an_upload());
    daemon_await_metric(&server, "relightd_uploads_running", 0, 0);
    assert_only_file_is(first);

    int fd = send_half_an_upload();
    kill(server.pid, SIGKILL);
    daemon_wait(&server);
    close(fd);
    start_with(NULL);
    assert_only_file_is(first);
    fetch(TINY "&scene=uploads/alice/a.splat");
    daemon_stop(&server);
}
