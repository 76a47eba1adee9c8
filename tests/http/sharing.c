/* Nobody's request stalls or breaks another's. */
#include <math.h>
#include <poll.h>
#include <unistd.h>

#include "tests/http/fixtures.h"
#include "tests/support/fixture.h"

TestSuite(sharing, .timeout = 120);

/* Every splat covers every tile: seconds of work for the fastest card, and minutes for a CPU. */
#define ENDLESS                                                                                    \
    "/v1/render?scene=scenes/large.splat&width=4096&height=4096&fov=0.001&distance=3&target=0,0,0"

static void start_with_large_scene(void)
{
    enum { SPLATS = 400000 };
    struct splat_row *records = fixture_alloc(SPLATS * sizeof *records);
    struct blob scene = make_scene(1, SPLATS);
    memcpy(records, scene.data, scene.size);
    for (size_t i = 0; i < SPLATS; i++)
        records[i].scale[0] = records[i].scale[1] = records[i].scale[2] = 1;
    scratch_write("scenes/large.splat", records, scene.size);
    START(token_option(), scratch_path("scenes"));
    act_as(BOB);
    fetch("/v1/scenes/scenes/large.splat");
}

static void expect_others_to_pass(const char *long_request)
{
    static const char *const short_requests[] = {TINY "&scene=ellipsoid",
                                                 TINY "&scene=ellipsoid&format=jpeg",
                                                 TINY "&scene=ellipsoid&frames=2&yaw=0..1"};
    start_with_large_scene();
    struct blob alone[COUNT_OF(short_requests)];
    for (size_t i = 0; i < COUNT_OF(short_requests); i++)
        alone[i] = fetch(short_requests[i]);

    struct pollfd sockets[8];
    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        sockets[i] = (struct pollfd){.fd = begin_get(long_request, ALICE), .events = POLLIN};
    daemon_await_metric(&server, REQUESTS, 8, 8);
    daemon_await_metric(&server, "relightd_lanes_busy", 1, INFINITY);
    for (size_t i = 0; i < COUNT_OF(short_requests); i++)
        cr_expect(blobs_equal(alone[i], fetch(short_requests[i])), "%s", short_requests[i]);
    cr_expect_eq(poll(sockets, COUNT_OF(sockets), 0), 0, "a long request was answered first");

    for (size_t i = 0; i < COUNT_OF(sockets); i++)
        close(sockets[i].fd);
    daemon_await_metric(&server, "relightd_requests_total{route=\"render\",status=\"499\"}", 8, 8);
    cr_expect(blobs_equal(alone[0], fetch(short_requests[0])));
    daemon_stop(&server);
}

Test(sharing, short_requests_pass_frames_of_huge_splats_which_end_with_their_clients)
{
    expect_others_to_pass(ENDLESS "&mode=captured&format=jpeg");
}

Test(sharing, they_pass_the_estimating_of_normals_too)
{
    expect_others_to_pass(ENDLESS "&mode=normals&shading=splat");
}

Test(sharing, a_frame_that_cannot_fit_evicts_nothing)
{
    write_scene("scenes/a.splat", 1);
    START("--gpu-memory=64M", scratch_path("scenes"));
    fetch(TINY "&scene=scenes/a.splat&mode=depth");
    double used = daemon_metric(&server, "relightd_gpu_memory_bytes");
    /* Each of its buffers would fit alone. */
    SEND(.path = "/v1/render?scene=ellipsoid&mode=depth&width=1500&height=1500");
    http_assert_problem(server.http, 507, "--gpu-memory");
    cr_expect_geq(daemon_metric(&server, "relightd_gpu_memory_bytes"), used);
    daemon_stop(&server);
}

Test(sharing, frames_that_fit_only_one_at_a_time_all_come)
{
    START("--gpu-memory=64M", token_option());
    int sockets[6];
    for (size_t i = 0; i < COUNT_OF(sockets); i++) {
        const char *path = scratch_text("/v1/render?mode=depth&width=1000&height=1000&yaw=%zu", i);
        sockets[i] = begin_get(path, i % 2 ? ALICE : BOB);
    }
    for (size_t i = 0; i < COUNT_OF(sockets); i++) {
        cr_expect_eq(socket_status(sockets[i]), 200, "request %zu", i);
        close(sockets[i]);
    }
    daemon_stop(&server);
}

Test(sharing, a_card_whose_mappable_memory_is_full_still_takes_a_map)
{
    inject_fault("full-mappable-heap");
    START_FAULTY(NULL);
    fetch(TINY "&env=studio");
    daemon_stop(&server);
}
