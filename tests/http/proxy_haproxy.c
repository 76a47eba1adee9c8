#include <criterion/criterion.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/proxy.h"
#include "tests/support/scratch.h"

enum { DAEMONS = 3, SCENES = 30, CLIENTS = 6 };

static struct daemon daemons[DAEMONS];
static struct proxy proxy;

static void set_up(void)
{
    for (int i = 0; i < DAEMONS; i++)
        backend_start(&daemons[i], SCENES);
    haproxy_start(&proxy, daemons);
}

TestSuite(haproxy, .init = set_up, .timeout = 300);

static void stop_all(void)
{
    const char *log = proxy_stop(&proxy);
    cr_expect(strstr(log, "GET /v1/render"), "%s", log);
    cr_expect_not(strstr(log, PROXY_TOKEN));
    for (int i = 0; i < DAEMONS; i++)
        if (daemons[i].http)
            daemon_stop(&daemons[i]);
}

static const struct http_reply *render(struct http *http, unsigned scene, bool post)
{
    char text[128];
    if (post) {
        snprintf(text, sizeof text,
                 "{\"width\": 32, \"height\": 24, \"scene\": \"scenes/%u é.splat\"}", scene);
        return http_send(
            http, (struct http_request){.method = "POST", .path = "/v1/render", .body = text});
    }
    snprintf(text, sizeof text,
             "/v1/render?width=32&scene=scenes%%2F%u+%%C3%%A9.splat&height=24&token=" PROXY_TOKEN,
             scene);
    return http_send(http, (struct http_request){.path = text, .token = ""});
}

/* Bit i is set if daemon i has loaded the scene. Logs are written a little after the reply. */
static unsigned holders(unsigned scene)
{
    const char *line = scratch_text("loaded scenes/%u ", scene);
    unsigned bits = 0;
    for (; bits == 0; usleep(1000))
        for (int i = 0; i < DAEMONS; i++)
            bits |= (strstr(daemon_log(&daemons[i]), line) != NULL) << i;
    return bits;
}

Test(haproxy, each_scene_has_one_daemon_however_it_is_named)
{
    for (unsigned scene = 0; scene < SCENES; scene++) {
        cr_assert_eq(render(proxy.http, scene, false)->status, 200);
        cr_assert_eq(render(proxy.http, scene, true)->status, 200);
        cr_assert_eq(
            http_get(proxy.http, scratch_text("/v1/scenes/scenes/%u%%20%%C3%%A9.splat", scene))
                ->status,
            200);
    }
    assert_upload_passes(&proxy);
    assert_passed_through(&proxy, daemons, (struct http_request){.path = "/v1/scenes", .token = ""},
                          401);
    stop_all();
    unsigned used = 0;
    for (unsigned scene = 1; scene < SCENES;
         scene++) { /* each daemon loads the first at its start */
        cr_expect_eq(__builtin_popcount(holders(scene)), 1, "scene %u is on daemons %x", scene,
                     holders(scene));
        used |= holders(scene);
    }
    cr_expect_eq(used, (1U << DAEMONS) - 1);
}

static struct {
    struct bytes pictures[SCENES];
    atomic_uint sent, failed;
    atomic_bool stop;
} load;

static void *keep_asking(void *unused)
{
    struct http *http = http_open(&proxy.address);
    while (!atomic_load(&load.stop)) {
        unsigned turn = atomic_fetch_add(&load.sent, 1);
        const struct bytes *picture = &load.pictures[turn % SCENES];
        const struct http_reply *reply = render(http, turn % SCENES, turn % 7 < 3);
        if (reply->status != 200 || reply->size != picture->size ||
            memcmp(reply->text, picture->data, picture->size) != 0)
            atomic_fetch_add(&load.failed, 1);
    }
    http_close(http);
    return unused;
}

static void await_requests(unsigned more)
{
    for (unsigned goal = atomic_load(&load.sent) + more; atomic_load(&load.sent) < goal;)
        usleep(2000);
}

static void end_a_daemon_under_load(int signal)
{
    unsigned before[SCENES];
    for (unsigned scene = 0; scene < SCENES; scene++) {
        const struct http_reply *reply = render(proxy.http, scene, false);
        cr_assert(reply->status == 200 && bytes_append(&load.pictures[scene], reply->text,
                                                       reply->size, &(struct error){0}));
        before[scene] = holders(scene);
    }
    pthread_t clients[CLIENTS];
    for (int i = 0; i < CLIENTS; i++)
        cr_assert_eq(pthread_create(&clients[i], NULL, keep_asking, NULL), 0);
    await_requests(2 * SCENES);
    kill(daemons[1].pid, signal);
    cr_expect_eq(daemon_wait(&daemons[1]), signal == SIGKILL ? 128 + SIGKILL : 0);
    await_requests(4 * SCENES);
    atomic_store(&load.stop, true);
    for (int i = 0; i < CLIENTS; i++)
        pthread_join(clients[i], NULL);
    stop_all();
    cr_expect_eq(atomic_load(&load.failed), 0, "%s", scratch_read(proxy.log_path, NULL));
    for (unsigned scene = 1; scene < SCENES; scene++)
        cr_expect_eq(holders(scene) != before[scene], before[scene] == 1U << 1,
                     "only the lost daemon's scenes move, but see %u", scene);
}

Test(haproxy, killing_a_daemon_under_load_fails_no_request)
{
    end_a_daemon_under_load(SIGKILL);
}

Test(haproxy, stopping_a_daemon_under_load_fails_no_request)
{
    end_a_daemon_under_load(SIGTERM);
}
