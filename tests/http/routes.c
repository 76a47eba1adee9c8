#include <unistd.h>

#include "renderer/params/param_table.h"
#include "server/http/assets.h"
#include "tests/http/fixtures.h"

TestSuite(routes, .timeout = 120);

Test(routes, scenes_and_maps_are_listed_and_described)
{
    START(write_scene("<é> 1%.splat", 1));
    const struct http_reply *reply = SEND(.path = "/v1/scenes");
    cr_expect(strstr(reply->text, "\"<é> 1%.splat\"") && strstr(reply->text, "\"ellipsoid\""));
    cr_expect_str_eq(http_member(reply, "user"), "default");
    cr_expect(json_is_null(json_object_get(reply->json, "uploads")));
    reply = SEND(.path = "/v1/scenes/%3C%C3%A9%3E%201%25.splat");
    cr_expect_eq(json_integer_value(json_object_get(reply->json, "splats")), 200);
    cr_expect(strstr(fetch("/v1/environments").data, "\"studio\""));
    daemon_stop(&server);
}

Test(routes, asking_for_progress_starts_no_load)
{
    START(write_scene("a.splat", 1), write_scene("b.splat", 2));
    fetch("/v1/scenes/a.splat");
    const char *const paths[] = {"/v1/progress/b.splat", "/v1/progress/none"};
    for (size_t i = 0; i < 2; i++) {
        const struct http_reply *reply = SEND(.path = paths[i]);
        cr_expect_eq(reply->status, 200);
        cr_expect(json_is_null(json_object_get(reply->json, "task")));
    }
    daemon_await_metric(&server, "relightd_loads_running", 0, 0);
    cr_expect_null(strstr(daemon_log(&server), "loaded b.splat"));
    cr_expect_not_null(strstr(daemon_log(&server), "loaded a.splat"));
    daemon_stop(&server);
}

Test(routes, the_defaults_for_a_size_give_its_default_picture)
{
    START(write_scene("a.splat", 1));
    const char *tall = "/v1/render?width=12&height=40&format=npy";
    struct blob plain = fetch(tall);
    json_t *defaults =
        json_object_get(SEND(.path = "/v1/scenes/a.splat?width=12&height=40")->json, "defaults");
    double distance, fov;
    cr_assert_eq(json_unpack(defaults, "{s:F,s:F}", "distance", &distance, "fov", &fov), 0);
    cr_expect(blobs_equal(plain,
                          fetch(scratch_text("%s&distance=%.17g&fov=%.17g", tall, distance, fov))));
    SEND(.path = "/v1/scenes/a.splat?yaw=1");
    http_assert_problem(server.http, 400, "only width, height and camera_file");
    daemon_stop(&server);
}

Test(routes, unknown_paths_and_methods_are_problems)
{
    START(NULL);
    SEND(.path = "/v2/render");
    http_assert_problem(server.http, 404, "openapi.json");
    cr_expect_eq(SEND(.path = "/healthz%00/more")->status, 400);
    SEND(.method = "DELETE", .path = "/v1/render");
    http_assert_problem(server.http, 405, "POST");
    cr_expect_str_eq(http_header(server.http, "Allow"), "GET, HEAD, POST");
    SEND(.method = "PUT", .path = "/v1/scenes/ellipsoid", .body = "x");
    http_assert_problem(server.http, 405, "GET");
    daemon_stop(&server);
}

Test(routes, the_client_is_served_whole_under_a_strict_policy)
{
    START(token_option());
    for (const struct asset *asset = assets; asset->name; asset++) {
        struct blob file = fetch(scratch_text("/%s", asset->name));
        cr_expect(blobs_equal(file, (struct blob){(const char *)asset->bytes, asset->size}));
        cr_expect_str_neq(http_header(server.http, "Content-Type"), "application/octet-stream");
    }
    fetch("/");
    cr_expect_str_eq(http_header(server.http, "Content-Type"), "text/html; charset=utf-8");
    cr_expect(strstr(http_header(server.http, "Content-Security-Policy"), "default-src 'none'"));
    const char *condition = scratch_text("If-None-Match: %s", http_header(server.http, "ETag"));
    cr_expect_eq(SEND(.path = "/", .headers = {condition})->status, 304);
    daemon_stop(&server);
}

Test(routes, the_client_is_compressed_for_those_who_accept_that)
{
    START(NULL);
    struct blob plain = fetch("/style.css");
    const struct http_reply *reply =
        SEND(.path = "/style.css", .headers = {"Accept-Encoding: br, gzip;q=0.5"});
    cr_expect_str_eq(http_header(server.http, "Content-Encoding"), "gzip");
    scratch_write("packed", reply->text, reply->size);
    scratch_write("plain", plain.data, plain.size);
    cr_expect(scratch_run("gunzip <packed | cmp - plain"));
    reply = SEND(.path = "/style.css", .headers = {"Accept-Encoding: gzip; q=0"});
    cr_expect_eq(reply->size, plain.size);
    daemon_stop(&server);
}

Test(routes, openapi_lists_every_parameter_and_what_a_scene_really_has)
{
    START(NULL);
    json_t *document = json_incref(SEND(.path = "/v1/openapi.json")->json);
    json_t *parameters, *required;
    cr_assert_eq(json_unpack(document, "{s:{s:{s:{s:o}}},s:{s:{s:{s:o}}}}", "paths", "/v1/render",
                             "get", "parameters", &parameters, "components", "schemas", "Scene",
                             "required", &required),
                 0);
    for (int id = 0; id < PARAM_COUNT; id++)
        cr_expect_str_eq(json_string_value(json_object_get(json_array_get(parameters, id), "name")),
                         param_table[id].name);
    json_t *scene = SEND(.path = "/v1/scenes/ellipsoid")->json;
    cr_assert_gt(json_array_size(required), 0);
    for (size_t i = 0; i < json_array_size(required); i++)
        cr_expect(json_object_get(scene, json_string_value(json_array_get(required, i))));
    json_decref(document);
    daemon_stop(&server);
}

Test(routes, a_body_whose_end_is_in_doubt_is_refused)
{
    const char *const heads[] = {"Content-Length: 2\r\nContent-Length: 3",
                                 "Content-Length: 2\r\nTransfer-Encoding: chunked",
                                 "Transfer-Encoding: gzip"};
    START(NULL);
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        int fd = socket_open(server.port, scratch_text("POST /v1/render HTTP/1.1\r\n"
                                                       "Host: localhost\r\n%s\r\n\r\n",
                                                       heads[i]));
        int status = socket_status(fd); /* newer libraries refuse some themselves, with 501 */
        cr_expect(status == 400 || status == 501, "%d for %s", status, heads[i]);
        close(fd);
    }
    daemon_stop(&server);
}

Test(routes, json_past_the_limit_is_413_however_it_is_sent)
{
    const char *const ways[] = {"Expect:", "Expect: 100-continue", "Transfer-Encoding: chunked"};
    START(NULL);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const char *small = "{\"width\":8,\"height\":8}";
        SEND(.method = "POST", .path = "/v1/render", .headers = {ways[i]},
             .body = scratch_text("%16777217s", small));
        http_assert_problem(server.http, 413, "16 MiB");
        const char *largest = scratch_text("%16777216s", small);
        cr_expect_eq(
            SEND(.method = "POST", .path = "/v1/render", .headers = {ways[i]}, .body = largest)
                ->status,
            200);
    }

    /* Like Python's http.client, this reads nothing until all is sent. */
    int fd = socket_open(server.port, "POST /v1/render HTTP/1.1\r\nHost: localhost\r\n"
                                      "Content-Length: 20000000\r\n\r\n");
    cr_expect(socket_send(fd, scratch_text("%20000000s", ""), 20000000));
    cr_expect_eq(socket_status(fd), 413);
    close(fd);
    daemon_stop(&server);
}

Test(routes, each_request_is_one_line_of_json_with_no_token_in_it)
{
    START(token_option());
    SEND(.path = TINY "&token=" ALICE, .headers = {"X-Request-Id: from-proxy"});
    cr_expect_str_eq(http_header(server.http, "X-Request-Id"), "from-proxy");
    SEND(.path = "/v1/scenes/a%0A%22%FF", .token = BOB, .headers = {"X-Request-Id: a\"b"});
    SEND(.path = "/v1/render&token=" ALICE);
    SEND(.path = "/v1/render?scene=a?token=" ALICE, .token = BOB);
    daemon_stop(&server);

    const char *log = daemon_log(&server);
    cr_expect_null(strstr(log, "0123456789"), "%s", log);
    int requests = 0;
    for (const char *line = log; *line; line = strchr(line, '\n') + 1) {
        json_t *record = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        cr_assert_not_null(record, "%s", line);
        requests += json_object_get(record, "status") != NULL;
        json_decref(record);
    }
    cr_expect_eq(requests, 4);
    cr_expect(strstr(log, "\"id\":\"from-proxy\",\"peer\":\"127.0.0.1\",\"user\":\"alice\""));
    cr_expect(strstr(log, "/v1/scenes/a\\n\\\"?"));
}

Test(routes, metrics_count_requests_and_escape_names)
{
    const char tokens[] = "a\"b " ALICE "\n";
    START("--token-file", scratch_write_text("tokens", tokens));
    act_as(ALICE);
    fetch(TINY);
    SEND(.path = TINY "&yaw=9");
    cr_expect_eq(daemon_metric(&server, "relightd_user_requests_total{user=\"a\\\"b\"}"), 2);
    cr_expect_eq(daemon_metric(&server, "relightd_requests_total{route=\"render\",status=\"400\"}"),
                 1);
    cr_expect_eq(
        daemon_metric(&server, "relightd_stage_seconds_bucket{stage=\"splat\",le=\"+Inf\"}"), 1);
    cr_expect_gt(daemon_metric(&server, "relightd_gpu_memory_bytes"), 0);
    daemon_stop(&server);
}
