/* SOAK_REQUESTS=100000 gives the long form. */
#include <glob.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "tests/http/fixtures.h"

TestSuite(soak, .timeout = 3000);

enum { CLIENTS = 64, LOOKS = 16, VIEWS = 6 * LOOKS, SHORT_FORM = 800 };

#define OBJECT "objects=%5B%7B%22scene%22:%22scenes/b.splat%22,%22scale%22:0.5%7D%5D"

static struct view {
    const char *path;
    struct blob solo;
} views[VIEWS];

static atomic_long remaining, wrong;

static void render_solo(void)
{
    const char *const scenes[] = {"ellipsoid", "scenes/a.splat", "scenes/b.splat"};
    const char *const looks[LOOKS] = {
        "yaw=0",
        "mode=normals",
        "format=jpeg",
        "azimuth=1&shadows=true",
        "env=white",
        "azimuth=2",
        "background=transparent",
        "mode=depth&format=npy",
        "compression=small",
        "frames=2&time=0..1",
        "lens=fisheye",
        "bits=16",
        "layers=captured,depth,normal_map&format=npz&frames=2&yaw=0..1",
        (OBJECT "&mode=object"),
        (OBJECT "&env=white&shadows=true"),
        "env=sky&ground=true"};
    for (int i = 0; i < VIEWS; i++) {
        views[i].path =
            scratch_text("/v1/render?scene=%s&%s&width=%d&height=%d", scenes[i % 3],
                         looks[i % LOOKS], 16 + i / (VIEWS / 2) * 9, 12 + i / (VIEWS / 2) * 5);
        views[i].solo = fetch(views[i].path);
    }
}

static void *run_client(void *seed)
{
    struct http *http = http_open(&server.address);
    while (remaining-- > 0) {
        const struct view *view = &views[rand_r(seed) % VIEWS];
        const char *header = rand_r(seed) % 20 ? NULL : "Connection: close";
        const struct http_reply *reply =
            http_send(http, (struct http_request){.path = view->path, .headers = {header}});
        if (!blobs_equal(view->solo, (struct blob){reply->text, reply->size}) && wrong++ < 5)
            fprintf(stderr, "%s gave %d: %s\n", view->path, reply->status,
                    http_member(reply, "detail"));
    }
    http_close(http);
    return NULL;
}

struct usage {
    double resident_mib;
    size_t descriptors;
};

static struct usage run_clients(long requests)
{
    static unsigned seeds[CLIENTS];
    pthread_t threads[CLIENTS];
    remaining = requests;
    for (unsigned i = 0; i < CLIENTS; i++) {
        seeds[i] += i;
        cr_assert_eq(pthread_create(&threads[i], NULL, run_client, &seeds[i]), 0);
    }
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(threads[i], NULL);
    cr_assert_eq(wrong, 0, "%ld replies differ from their solo render", (long)wrong);

    daemon_await_metric(&server, "relightd_connections", 1, 1);
    const char *status = scratch_read(scratch_text("/proc/%d/status", server.pid), NULL);
    glob_t descriptors;
    cr_assert_eq(glob(scratch_text("/proc/%d/fd/*", server.pid), 0, NULL, &descriptors), 0);
    struct usage usage = {strtod(strstr(status, "VmRSS:") + strlen("VmRSS:"), NULL) / 1024,
                          descriptors.gl_pathc};
    globfree(&descriptors);
    return usage;
}

Test(soak, many_clients_get_their_solo_bytes_and_nothing_grows)
{
    const char *setting = getenv("SOAK_REQUESTS");
    long requests = setting ? strtol(setting, NULL, 10) : SHORT_FORM;
    write_scene("scenes/a.splat", 1);
    write_scene("scenes/b.splat", 2);
    START(scratch_path("scenes"), "--timeout=600");
    render_solo();
    struct usage warm = run_clients(requests / 4);
    struct usage end = run_clients(requests - requests / 4);
    if (setting)
        fprintf(stderr, "%.1f MiB and %zu descriptors after a quarter, %.1f and %zu at the end\n",
                warm.resident_mib, warm.descriptors, end.resident_mib, end.descriptors);
    cr_expect_leq(end.descriptors, warm.descriptors + 1); /* one may still be closing */
    /* A sanitizer keeps freed memory, and a history of each thread. */
    if (!strstr(scratch_read(scratch_text("/proc/%d/maps", server.pid), NULL), "san.so"))
        cr_expect_leq(end.resident_mib, warm.resident_mib + 32);
    daemon_stop(&server);
}
