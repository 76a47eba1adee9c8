/* The queue, slow peers, faults of the device, and stopping. */
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/http/fixtures.h"

TestSuite(overload, .timeout = 120);

enum { USER_SHARE = 128, SOCKET_LIMIT = 1300 };

static int sockets[SOCKET_LIMIT];

/* Holds every lane with one of the first sockets, and leaves `waiting` more in the queue. Returns
 * the number of lanes. */
static int block_lanes(const char *token, int waiting)
{
    fetch(TINY);
    int lanes = (int)daemon_metric(&server, "relightd_lanes");
    inject_fault("slow-device");
    for (int i = 0; i < lanes; i++)
        sockets[i] = begin_get(TINY, token);
    daemon_await_metric(&server, "relightd_lanes_busy", lanes, lanes);
    for (int i = 0; i < waiting; i++)
        sockets[lanes + i] = begin_get(TINY, token);
    daemon_await_metric(&server, WAITING, waiting, waiting);
    return lanes;
}

static void expect_statuses(int from, int to, int status)
{
    for (int i = from; i < to; i++) {
        cr_expect_eq(socket_status(sockets[i]), status, "socket %d", i);
        close(sockets[i]);
    }
}

static void allow_many_sockets(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = max_u64(limit.rlim_cur, 2 * SOCKET_LIMIT);
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &limit), 0);
}

Test(overload, ten_times_too_much_gets_pictures_or_refusals_and_others_get_in)
{
    allow_many_sockets();
    START_FAULTY(token_option());
    act_as(ALICE);
    block_lanes(ALICE, USER_SHARE - (int)daemon_metric(&server, "relightd_lanes"));

    /* The device stands still, so none of these answers can have waited for it. */
    for (int i = USER_SHARE; i < 10 * USER_SHARE; i++)
        sockets[i] = begin_get(TINY, ALICE);
    expect_statuses(USER_SHARE, 10 * USER_SHARE, 429);
    SEND(.path = TINY);
    http_assert_problem(server.http, 429, "waiting");
    fetch("/healthz");
    fetch("/readyz");
    int other = begin_get(TINY, BOB);
    daemon_await_metric(&server, REQUESTS, USER_SHARE + 1, USER_SHARE + 1);

    end_fault("slow-device");
    cr_expect_eq(socket_status(other), 200);
    expect_statuses(0, USER_SHARE, 200);
    daemon_stop(&server);

    int overtaken = 0;
    for (const char *line = strstr(daemon_log(&server), "\"bob\"");
         (line = strstr(line + 1, "\"queue_ms\""));)
        overtaken++;
    cr_expect_gt(overtaken, USER_SHARE / 2, "bob came last, and passed only %d", overtaken);
}

Test(overload, a_request_whose_client_has_gone_is_not_drawn)
{
    START_FAULTY(NULL);
    int lanes = block_lanes(NULL, 10);
    for (int i = 0; i < 10; i++)
        close(sockets[lanes + i]);
    daemon_await_metric(&server, REQUESTS, lanes, lanes);
    end_fault("slow-device");
    expect_statuses(0, lanes, 200);
    cr_expect_eq(daemon_metric(&server, FRAMES_DRAWN), 1 + lanes);
    daemon_await_metric(&server, "relightd_requests_total{route=\"render\",status=\"499\"}", 10,
                        10);
    daemon_stop(&server);
}

Test(overload, sweeps_leave_lanes_free_and_end_with_their_clients)
{
    START_FAULTY(NULL);
    int lanes = (int)daemon_metric(&server, "relightd_lanes");
    inject_fault("slow-device");
    for (int i = 0; i < lanes; i++)
        sockets[i] = begin_get(TINY "&frames=3600&yaw=0..1", NULL);
    daemon_await_metric(&server, REQUESTS, lanes, lanes);
    int half = lanes / 2;
    daemon_await_metric(&server, WAITING, lanes - half, INFINITY);
    cr_expect_eq(daemon_metric(&server, "relightd_lanes_busy"), half);
    for (int i = 0; i < lanes; i++)
        close(sockets[i]);
    end_fault("slow-device");
    daemon_await_metric(&server, REQUESTS, 0, 0);
    cr_expect_eq(daemon_metric(&server, FRAMES_DRAWN), 0);
    daemon_stop(&server);
}

Test(overload, a_request_that_gets_no_turn_in_time_is_503)
{
    START_FAULTY("--timeout=1");
    int lanes = block_lanes(NULL, 0);
    SEND(.path = TINY);
    http_assert_problem(server.http, 503, "busy");
    end_fault("slow-device");
    expect_statuses(0, lanes, 200);
    daemon_stop(&server);
}

static void open_idle_and_trickling(int count)
{
    const char *const openings[] = {"", "GET /v1/ren", "GET / HTTP/1.1\r\nX: ",
                                    "POST /v1/render HTTP/1.1\r\n" HOST
                                    "Content-Length: 60000\r\n\r\n"};
    for (int i = 0; i < count; i++)
        sockets[i] = socket_open(server.port, openings[i % COUNT_OF(openings)]);
}

Test(overload, a_thousand_slow_senders_keep_nobody_out_and_time_out)
{
    allow_many_sockets();
    START("--timeout=2");
    open_idle_and_trickling(1000);
    fetch(TINY);
    for (int round = 0, open = 1000; open > 0; round++) {
        cr_assert_lt(round, 100, "%d connections outlived their time", open);
        open = 0;
        for (int i = 0; i < 1000; i++)
            if (poll(&(struct pollfd){sockets[i], POLLRDHUP, 0}, 1, 0) == 0)
                open += i % 4 == 0 || socket_send(sockets[i], "x", 1);
        usleep(300 * 1000);
    }
    fetch(TINY);
    daemon_stop(&server);
}

Test(overload, at_the_limit_of_descriptors_idle_connections_make_way)
{
    /* The daemon's limit is set by the program that env(1) runs it through. */
    daemon_start(&server, (struct daemon_options){.env = {"prlimit", "--nofile=256"}});
    open_idle_and_trickling(800);
    fetch(TINY);
    cr_expect_gt(daemon_metric(&server, "relightd_connections_dropped_total"), 800 - 256);
    for (int i = 0; i < 800; i++)
        close(sockets[i]);
    daemon_stop(&server);
}

Test(overload, a_slow_and_steady_reader_is_not_dropped)
{
    START("--timeout=1");
    int fd = begin_get("/v1/render?width=1024&height=1024&format=npy&distance=100", NULL);
    char part[6 * KIB];
    size_t received = 0;
    for (int quarter_second = 0; quarter_second < 14; quarter_second++) {
        received += (size_t)recv(fd, part, sizeof part, MSG_WAITALL);
        usleep(250 * 1000);
    }
    for (ssize_t size; received < 16 * MIB && (size = recv(fd, part, sizeof part, 0)) > 0;)
        received += (size_t)size;
    cr_expect_geq(received, 16 * MIB);
    close(fd);
    daemon_stop(&server);
}

Test(overload, a_reader_that_stalls_holds_no_lane_and_is_dropped)
{
    START("--timeout=2");
    int fd = begin_get("/v1/render?width=1024&height=1024&format=npy&distance=100", NULL);
    daemon_await_metric(&server, "relightd_reply_bytes_unsent", 16 * MIB, INFINITY);
    cr_expect_eq(daemon_metric(&server, "relightd_lanes_busy"), 0);
    daemon_await_metric(&server, "relightd_reply_bytes_unsent", 0, 0);
    close(fd);
    daemon_stop(&server);
}

Test(overload, a_failed_allocation_is_507_and_the_daemon_goes_on)
{
    write_scene("scenes/a.splat", 1);
    write_scene("scenes/b.splat", 2);
    START_FAULTY(scratch_path("scenes"));
    struct blob before = fetch(TINY "&scene=scenes/a.splat");
    inject_fault("no-gpu-memory");
    SEND(.path = TINY "&scene=scenes/b.splat");
    http_assert_problem(server.http, 507, "memory");
    SEND(.path = "/v1/render?scene=scenes/a.splat&width=4000&height=2000");
    http_assert_problem(server.http, 507, "memory");
    fetch("/readyz");
    end_fault("no-gpu-memory");
    cr_expect(blobs_equal(before, fetch(TINY "&scene=scenes/a.splat")));
    fetch(TINY "&scene=scenes/b.splat");
    daemon_stop(&server);
}

static void lose_device(const char *fault)
{
    START_FAULTY(NULL);
    int lanes = block_lanes(NULL, 5);
    int unfinished =
        socket_open(server.port, "POST /v1/render HTTP/1.1\r\n" HOST "Content-Length: 2\r\n\r\n");
    fetch("/readyz");
    inject_fault(fault);
    end_fault("slow-device");
    expect_statuses(0, lanes + 5, 503);
    /* Red, or already gone. */
    int status = SEND(.path = "/readyz")->status;
    cr_expect(status == 503 || status == 0, "%d", status);
    close(unfinished);
    cr_expect_neq(daemon_wait(&server), 0);
    cr_expect(strstr(daemon_log(&server), "only a restart"), "%s", daemon_log(&server));
    end_fault(fault);
}

Test(overload, a_lost_or_hung_device_fails_the_waiting_and_ends_the_process)
{
    lose_device("lost-device");
    lose_device("hung-device");
}

static void signal_and_await_red(void)
{
    kill(server.pid, SIGTERM);
    while (SEND(.path = "/readyz")->status == 200)
        usleep(1000);
    http_assert_problem(server.http, 503, "stopping");
}

Test(overload, sigterm_finishes_what_was_accepted_and_refuses_the_rest)
{
    START_FAULTY(NULL);
    int lanes = block_lanes(NULL, 5);
    signal_and_await_red();
    SEND(.path = TINY);
    http_assert_problem(server.http, 503, "stopping");
    fetch("/healthz");
    end_fault("slow-device");
    expect_statuses(0, lanes + 5, 200);
    cr_expect_eq(daemon_wait(&server), 0, "%s", daemon_log(&server));
}

Test(overload, a_hang_up_stops_it_as_cleanly)
{
    signal(SIGHUP, SIG_DFL); /* the tests may run under nohup */
    START(NULL);
    kill(server.pid, SIGHUP);
    cr_expect_eq(daemon_wait(&server), 0, "%s", daemon_log(&server));
}

Test(overload, a_second_signal_refuses_what_still_waits)
{
    START_FAULTY(NULL);
    int lanes = block_lanes(NULL, 5);
    signal_and_await_red();
    kill(server.pid, SIGINT);
    expect_statuses(lanes, lanes + 5, 503);
    end_fault("slow-device");
    cr_expect_eq(daemon_wait(&server), 0, "%s", daemon_log(&server));
}
