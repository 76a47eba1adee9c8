#include <criterion/criterion.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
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

/* A request's id starts with a mark of the daemon that answered it. */
static const char *answerer(const char *path, const char *body)
{
    const struct http_reply *reply =
        http_send(proxy.http, (struct http_request){body ? "POST" : "GET", path, .body = body});
    cr_assert_eq(reply->status, 200, "%.100s: %s", path, reply->text);
    const char *id = http_header(proxy.http, "X-Request-Id");
    cr_assert(strchr(id, '-'), "%s", id);
    return scratch_text("%.*s", (int)strcspn(id, "-"), id);
}

#define RENDER "/v1/render?width=16"
#define OBJECTS "\"objects\": [{\"scene\": \"scenes/0 é.splat\"}]"
#define OBJECTS_QUERY "objects=[{%22scene%22:%22scenes/0+%C3%A9.splat%22}]"

/* More than the proxy's buffer holds. */
static const char *many_keys(void)
{
    return scratch_text("\"frame\": 0, \"keys\": [%s{}]",
                        text_repeated("{\"yaw\": 0.125}, ", 8000));
}

Test(haproxy, a_stage_goes_where_its_main_scene_is)
{
    const char *keys = many_keys();
    const char *keys_query =
        scratch_text("frame=0&keys=[%s{}]", text_repeated("{%22yaw%22:1},", 3000));
    for (unsigned scene = 1; scene <= 6; scene++) {
        const char *id = scratch_text("scenes/%u%%20%%C3%%A9.splat", scene);
        const char *member = scratch_text("\"scene\": \"scenes/%u é.splat\"", scene);
        const char *const requests[][2] = {
            {scratch_text("/v1/progress/%s", id)},
            {scratch_text("/v1/render?scene=%s&width=16", id)},
            {scratch_text(RENDER "&%s&scene=%s", OBJECTS_QUERY, id)},
            {scratch_text(RENDER "&%s&%s&scene=%s", OBJECTS_QUERY, keys_query, id)},
            {RENDER, scratch_text("{" OBJECTS ", \"keys\": [{}], %s}", member)},
            {RENDER, scratch_text("{" OBJECTS ", %s, %s}", member, keys)},
            {scratch_text(RENDER "&scene=%s", id), scratch_text("{%s, " OBJECTS "}", keys)},
        };
        const char *home = answerer(scratch_text("/v1/scenes/%s", id), NULL);
        for (size_t i = 0; i < COUNT_OF(requests); i++)
            cr_expect_str_eq(answerer(requests[i][0], requests[i][1]), home, "scene %u, form %zu",
                             scene, i);
    }
    stop_all();
}

Test(haproxy, frames_whose_scene_it_cannot_see_share_one_daemon)
{
    const char *late = scratch_text("{%s, \"scene\": \"scenes/1 é.splat\"}", many_keys());
    const char *home = answerer(RENDER, NULL);
    for (int i = 0; i < DAEMONS; i++) {
        cr_expect_str_eq(answerer(RENDER, "{" OBJECTS "}"), home);
        cr_expect_str_eq(answerer(RENDER, late), home);
    }
    stop_all();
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
