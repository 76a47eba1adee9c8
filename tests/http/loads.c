/* Loads that compete for their turn and for GPU memory. */
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "tests/http/fixtures.h"
#include "tests/support/served.h"

TestSuite(loads, .timeout = 180);

/* Sized for the CPU device: a scene and its frame fit, and five scenes alone fill it. */
#define TIGHT "--gpu-memory=11M", "--device=cpu"

enum { SCENES = 8, SPLATS = 60000, CLIENTS = 6 };

static const char *frame_of(int scene)
{
    return scratch_text(TINY "&scene=runs/%d.splat&crop=0,0,0,0.2,0.2,0.2", scene);
}

Test(loads, scenes_that_wait_for_a_turn_leave_memory_for_frames)
{
    START(write_numbered_scenes(SCENES, SPLATS), TIGHT);
    fetch(frame_of(0));
    int sockets[2 * SCENES];
    for (int i = 0; i < 2 * SCENES; i++)
        sockets[i] = begin_get(frame_of(i % SCENES), server.address.token);
    for (int i = 0; i < 2 * SCENES; i++) {
        cr_expect_eq(socket_status(sockets[i]), 200, "request %d", i);
        close(sockets[i]);
    }
    daemon_stop(&server);
}

static double scenes_kept(const char *query)
{
    fetch(scratch_text(TINY "&scene=runs/small.splat&%s", query));
    for (int i = 0; i < SCENES; i++)
        fetch(frame_of(i));
    return daemon_metric(&server, "relightd_resident_scenes");
}

/* The light of one of these scenes takes most of the budget. */
Test(loads, room_is_kept_for_light_only_once_it_is_asked_for)
{
    write_scene("runs/small.splat", 1);
    START(write_numbered_scenes(SCENES, SPLATS), "--gpu-memory=96M", "--device=cpu");
    cr_expect_eq(scenes_kept("mode=captured"), SCENES + 1);
    daemon_stop(&server);
    START(scratch_path("runs"), "--gpu-memory=96M", "--device=cpu");
    cr_expect_lt(scenes_kept("shadows=true&shadow_range=0.01"), SCENES);
    daemon_stop(&server);
}

static atomic_bool finished;
static atomic_int refused;

static void *keep_drawing(void *path)
{
    struct http *http = http_open(&server.address);
    while (!finished)
        refused += http_get(http, path)->status != 200;
    http_close(http);
    return NULL;
}

Test(loads, a_scene_that_is_never_idle_makes_way_for_another)
{
    START(write_numbered_scenes(SCENES, SPLATS), TIGHT);
    const char *busy = frame_of(0);
    fetch(busy);
    pthread_t threads[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, keep_drawing, (void *)busy), 0);
    daemon_await_metric(&server, REQUESTS, 2, CLIENTS);
    fetch(frame_of(1));
    cr_expect_gt(daemon_metric(&server, "relightd_evictions_total"), 0);
    finished = true;
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(threads[i], NULL);
    cr_expect_eq(refused, 0);
    daemon_stop(&server);
}

Test(loads, one_users_loads_leave_a_turn_free_and_end_with_their_clients)
{
    served_splat("runs/past_the_budget.splat", 6 * SPLATS);
    START_FAULTY(write_numbered_scenes(SCENES, SPLATS), token_option(), TIGHT);
    act_as(BOB);
    fetch(frame_of(0));
    double loads = daemon_metric(&server, "relightd_loads_total");
    inject_fault("slow-device");
    int sockets[SCENES] = {begin_get(frame_of(0), BOB)};
    daemon_await_metric(&server, "relightd_lanes_busy", 1, 1);
    for (int i = 1; i < SCENES; i++)
        sockets[i] = begin_get(frame_of(i), ALICE);
    daemon_await_metric(&server, REQUESTS, SCENES, SCENES);
    daemon_await_metric(&server, "relightd_loads_running", 2, 2);
    fetch("/v1/scenes/runs/past_the_budget.splat");

    for (int i = 1; i < SCENES; i++)
        close(sockets[i]);
    daemon_await_metric(&server, REQUESTS, 1, 1);
    end_fault("slow-device");
    cr_expect_eq(socket_status(sockets[0]), 200);
    daemon_await_metric(&server, "relightd_loads_running", 0, 0);
    cr_expect_lt(daemon_metric(&server, "relightd_loads_total"), loads + SCENES - 1);
    fetch(frame_of(SCENES - 1));
    daemon_stop(&server);
}

Test(loads, a_first_scene_that_fills_the_budget_does_not_stop_the_start)
{
    START(served_splat("a.splat", 280000), TIGHT);
    fetch(TINY "&scene=ellipsoid");
    daemon_stop(&server);
}

static double peak_host_bytes(void)
{
    cr_assert(scratch_run("awk '/VmHWM/ {print $2}' /proc/%d/status >peak", server.pid));
    return strtod(scratch_read(scratch_path("peak"), NULL), NULL) * KIB;
}

/* SPZ version 2, with five million splats that are all alike. */
static struct blob write_dense_spz(void)
{
    cr_assert(
        scratch_run("mkdir runs && { printf 'NGSP\\2\\0\\0\\0\\100\\113\\114\\0\\0\\14\\0\\0'; "
                    "head -c 95000000 /dev/zero; } | gzip -1 >runs/dense.spz"));
    struct blob file;
    file.data = scratch_read(scratch_path("runs/dense.spz"), &file.size);
    return file;
}

Test(loads, what_cannot_fit_is_refused_from_its_header)
{
    struct blob dense = write_dense_spz();
    write_scene("runs/a.splat", 1);
    START(scratch_path("runs"), "--data", scratch_path("data"), "--gpu-memory=64M",
          "--load-memory=100M");
    fetch(TINY);
    double before = peak_host_bytes();
    SEND(.method = "PUT", .path = "/v1/scenes/uploads/default/a.spz", .body = dense.data,
         .body_size = dense.size);
    http_assert_problem(server.http, 507, "--gpu-memory");
    http_get(server.http, TINY "&scene=runs/dense.spz");
    http_assert_problem(server.http, 507, "--gpu-memory");
    http_get(server.http, "/v1/scenes/runs/dense.spz");
    http_assert_problem(server.http, 507, "--load-memory");
    cr_expect_lt(peak_host_bytes() - before, 30 * MIB);
    daemon_stop(&server);
}

Test(loads, loads_wait_for_each_other_s_host_memory)
{
    START_FAULTY(write_numbered_scenes(SCENES, SPLATS), token_option(), TIGHT, "--load-memory=4M");
    act_as(BOB);
    fetch(frame_of(0));
    inject_fault("slow-device");
    int sockets[] = {begin_get(frame_of(0), BOB), -1, -1};
    daemon_await_metric(&server, "relightd_lanes_busy", 1, 1);
    sockets[1] = begin_get(frame_of(1), ALICE);
    daemon_await_metric(&server, "relightd_loads_host_bytes", 2 * MIB, 4 * MIB);
    sockets[2] = begin_get(frame_of(2), BOB);
    daemon_await_metric(&server, "relightd_loads_running", 2, 2);
    usleep(100 * 1000);
    cr_expect_leq(daemon_metric(&server, "relightd_loads_host_bytes"), 4 * MIB);
    end_fault("slow-device");
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        cr_expect_eq(socket_status(sockets[i]), 200);
    daemon_await_metric(&server, "relightd_loads_host_bytes", 0, 0);
    daemon_stop(&server);
}
