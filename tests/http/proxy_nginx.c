#include <criterion/criterion.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/proxy.h"
#include "tests/support/scratch.h"

#define FRAME "/v1/render?width=64&height=48&scene=scenes/0+%C3%A9.splat"

static struct daemon backend;
static struct proxy proxy;

static void set_up(void)
{
    backend_start(&backend, 1);
    nginx_start(&proxy, &backend);
}

TestSuite(nginx, .init = set_up, .timeout = 300);

/* The page's own references must resolve under the sub-path. */
static void assert_page_loads(void)
{
    const char *page = scratch_text("%s", http_get(proxy.http, "/")->text);
    static const char *const attributes[] = {" src=\"", " href=\""};
    int found = 0;
    for (size_t i = 0; i < COUNT_OF(attributes); i++) {
        for (const char *at = page; (at = strstr(at, attributes[i]));) {
            at += strlen(attributes[i]);
            if (*at == '#' || strncmp(at, "data:", 5) == 0)
                continue;
            cr_assert_neq(*at, '/');
            assert_passed_through(
                &proxy, &backend,
                (struct http_request){.path = scratch_text("/%.*s", (int)strcspn(at, "\""), at)},
                200);
            found++;
        }
    }
    cr_assert_geq(found, 2);
}

Test(nginx, every_route_works_under_the_sub_path)
{
    static const char *const paths[] = {"/",
                                        "/readyz",
                                        "/v1/scenes",
                                        "/v1/scenes/scenes/0%20%C3%A9.splat",
                                        "/v1/environments",
                                        "/v1/openapi.json",
                                        "/v1/render?width=20&height=20&frames=3&yaw=0..1",
                                        "/v1/render?width=400&height=300&format=npy",
                                        FRAME};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_passed_through(&proxy, &backend, (struct http_request){.path = paths[i]}, 200);
    cr_expect(strstr(http_header(proxy.http, "Server-Timing"), "total"));
    const char *condition = scratch_text("If-None-Match: %s", http_header(proxy.http, "ETag"));
    assert_passed_through(&proxy, &backend,
                          (struct http_request){.path = FRAME, .headers = {condition}}, 304);
    assert_passed_through(&proxy, &backend,
                          (struct http_request){"POST", "/v1/render", .body = "{\"width\": 20}"},
                          200);
    assert_passed_through(&proxy, &backend, (struct http_request){.path = FRAME "&yaw=nan"}, 400);
    assert_passed_through(&proxy, &backend, (struct http_request){.path = FRAME, .token = ""}, 401);
    cr_expect_eq(http_get(proxy.http, "/metrics")->status, 200);
    const char *long_query = scratch_text("%s&keys=[{}%s]", FRAME, text_repeated("+", 40000));
    assert_passed_through(&proxy, &backend, (struct http_request){.path = long_query}, 200);
    assert_page_loads();
    assert_upload_passes(&proxy);
    cr_expect_eq(http_get(proxy.http, "")->status, 301);
    cr_expect_str_eq(http_header(proxy.http, "Location"), "/lab/relight/");
    proxy_stop(&proxy);
    daemon_stop(&backend);
}

Test(nginx, no_log_holds_a_token_even_when_the_daemon_is_down)
{
    struct http_request request = {.path = FRAME "&token=" PROXY_TOKEN,
                                   .token = "",
                                   .headers = {"Referer: https://lab.example/?token=" PROXY_TOKEN}};
    cr_expect_eq(http_send(proxy.http, request)->status, 200);
    daemon_stop(&backend);
    cr_expect_eq(http_send(proxy.http, request)->status, 502);
    const char *log = proxy_stop(&proxy);
    cr_expect(strstr(log, "/lab/relight/v1/render\" 502"), "%s", log);
    cr_expect_not(strstr(log, PROXY_TOKEN), "%s", log);
}
