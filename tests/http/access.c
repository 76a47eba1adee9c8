#include <sys/stat.h>
#include <unistd.h>

#include "server/http/routes.h"
#include "tests/http/fixtures.h"

TestSuite(access, .timeout = 120);

Test(access, all_but_the_client_and_the_health_checks_need_the_token)
{
    const char *const wrong[] = {"", "alice", ALICE "0", "alice-0123456788"};
    START(token_option(), "--data", scratch_path("data"));
    size_t guarded = 0;
    for (const struct route *route = routes; route < routes + route_count; route++) {
        const char *path = route->path;
        if (!route->summary || strstr("/ /healthz /readyz", path))
            continue;
        guarded++;
        for (size_t i = 0; i < COUNT_OF(wrong); i++) {
            SEND(.method = route->method, .path = path, .token = wrong[i]);
            http_assert_problem(server.http, 401, "Bearer");
            cr_expect(strstr(http_header(server.http, "WWW-Authenticate"), "Bearer"));
        }
    }
    cr_expect_geq(guarded, 11);
    fetch("/healthz");
    fetch("/readyz");
    cr_expect_str_eq(http_member(SEND(.path = "/v1/scenes", .token = ALICE), "user"), "alice");
    cr_expect_str_eq(http_member(SEND(.path = "/v1/scenes?token=" BOB), "uploads"), "uploads/bob");
    cr_expect_eq(SEND(.path = "/v1/scenes?token=bob%2B0123456789ab")->status, 200);
    daemon_stop(&server);
}

Test(access, a_token_is_generated_once_there_is_something_to_protect)
{
    const char *const reasons[] = {write_scene("a.splat", 1),
                                   scratch_text("--data=%s", scratch_path("data")),
                                   "--listen=0.0.0.0:0"};
    const char *path = scratch_path("state/relightd/token"), *first = NULL;
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        START(reasons[i]);
        snprintf(server.address.url, sizeof server.address.url, "http://127.0.0.1:%d", server.port);
        cr_expect_eq(SEND(.path = "/v1/scenes", .token = "")->status, 401);
        fetch("/v1/scenes");
        daemon_stop(&server);
        first = first ? first : scratch_text("%s", server.address.token);
        cr_expect_str_eq(server.address.token, first);
        cr_expect(strstr(daemon_log(&server), path) && !strstr(daemon_log(&server), first));
    }
    struct stat status;
    cr_expect(stat(path, &status) == 0 && (status.st_mode & 0777) == 0600);
    cr_expect_geq(strlen(first), 32);

    START(reasons[0], "--no-auth");
    cr_expect_eq(SEND(.path = "/v1/scenes", .token = "")->status, 200);
    daemon_stop(&server);

    chmod(path, 0644);
    assert_start_fails((struct daemon_options){.args = {reasons[0]}}, 1, "other users can read");
}

Test(access, with_no_state_folder_the_token_is_kept_in_a_private_temporary_one)
{
    const char *scene = write_scene("a.splat", 1);
    struct daemon_options options = {.args = {scene},
                                     .env = {scratch_text("XDG_STATE_HOME=%s", scene),
                                             scratch_text("TMPDIR=%s", scratch_path(""))}};
    const char *folder = scratch_path(scratch_text("relightd-%u", geteuid()));
    daemon_start(&server, options);
    const char *token = scratch_text("%.32s", scratch_read(scratch_text("%s/token", folder), NULL));
    cr_expect_eq(SEND(.path = TINY)->status, 401);
    cr_expect_eq(SEND(.path = TINY, .token = token)->status, 200);
    daemon_stop(&server);

    chmod(folder, 0777);
    assert_start_fails(options, 1, "--token-file");
}

Test(access, token_files_read_as_people_save_them)
{
    const char text[] = "\xEF\xBB\xBF# the lab\r\n\r\n  zoë\t" ALICE " \r\n" BOB "\r\nzoë " BOB "2";
    START("--token-file", scratch_write_text("tokens", text));
    const char *const pairs[][2] = {{ALICE, "zoë"}, {BOB, "default"}, {BOB "2", "zoë"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        cr_expect_str_eq(http_member(SEND(.path = "/v1/scenes", .token = pairs[i][0]), "user"),
                         pairs[i][1]);
    daemon_stop(&server);

    const char *const faults[][2] = {{"# nobody\n", "no token"},
                                     {"a " BOB "\nb " BOB "\n", "line 2"},

                                     {"../a secret\n", "slash"},
                                     {"secret #note\n", "comments"},
                                     {"a b c\n", "USER TOKEN"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *path = scratch_write_text("tokens", faults[i][0]);
        assert_start_fails((struct daemon_options){.args = {"--token-file", path}}, 2,
                           faults[i][1]);
    }
    const char *utf16 = scratch_write("tokens", "a\0b\0c\0", 6);
    assert_start_fails((struct daemon_options){.args = {"--token-file", utf16}}, 2, "UTF-8");
}

Test(access, a_short_token_serves_only_on_loopback)
{
    const char *const texts[] = {"alice \n", "a 0123456789abcde\n"};
    const char *path = NULL;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        path = scratch_write_text("tokens", texts[i]);
        assert_start_fails(
            (struct daemon_options){.args = {"--token-file", path, "--listen=0.0.0.0:0"}}, 2,
            "under 16 characters");
    }
    START("--token-file", path);
    cr_expect_eq(SEND(.path = "/v1/scenes", .token = "0123456789abcde")->status, 200);
    daemon_stop(&server);
    cr_expect_not_null(strstr(daemon_log(&server), "under 16 characters"));
}

Test(access, with_no_token_only_local_host_names_get_in)
{
    const char *const good[] = {"localhost", "LocalHost:9", "127.0.0.1:80", "[::1]:8470"};
    const char *const bad[] = {"lab.example", "localhost.example", "127.0.0.1.example:80",
                               "localhost:1@lab.example"};
    START(NULL);
    for (size_t i = 0; i < COUNT_OF(good); i++) {
        cr_expect_eq(SEND(.path = TINY, .headers = {scratch_text("Host: %s", good[i])})->status,
                     200);
        SEND(.path = TINY, .headers = {scratch_text("Host: %s", bad[i])});
        http_assert_problem(server.http, 403, "localhost");
    }
    daemon_stop(&server);

    START(token_option());
    cr_expect_eq(SEND(.path = TINY, .token = BOB, .headers = {"Host: lab.example"})->status, 200);
    daemon_stop(&server);
}

Test(access, ids_cannot_climb_out_of_a_folder)
{
    write_scene("served/in.splat", 1);
    const char *outside = write_scene("out.splat", 2);
    START(scratch_path("served"), "--data", scratch_path("data"));
    fetch("/v1/scenes/served/in.splat");
    const char *const ids[] = {"served/../out.splat", "served%2F%2E%2E%2Fout.splat",
                               "../out.splat",        "uploads/default/../../out.splat",
                               "served/in.splat%00",  outside};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        const char *path = scratch_text("/v1/scenes/%s", ids[i]);
        const int statuses[] = {
            SEND(.path = path)->status, SEND(.method = "DELETE", .path = path)->status,
            SEND(.method = "PUT", .path = path, .body = scratch_text("%32s", ""))->status,
            SEND(.path = scratch_text(TINY "&scene=%s", ids[i]))->status};
        for (size_t k = 0; k < COUNT_OF(statuses); k++)
            cr_expect(statuses[k] >= 400 && statuses[k] <= 405, "%s: %d", ids[i], statuses[k]);
    }
    struct blob kept;
    kept.data = scratch_read(outside, &kept.size);
    cr_expect(blobs_equal(kept, make_scene(2, 200)));
    daemon_stop(&server);
}

Test(access, cors_is_only_for_the_origins_asked_for)
{
    const char *ours = "Origin: https://b.example:8443", *allow = "Access-Control-Allow-Origin";
    const char *preflight = "Access-Control-Request-Method: POST";
    START(NULL);
    SEND(.path = TINY, .headers = {ours});
    cr_expect_str_empty(http_header(server.http, allow));
    SEND(.method = "OPTIONS", .path = TINY, .headers = {ours, preflight});
    http_assert_problem(server.http, 403, "--cors");
    daemon_stop(&server);

    START(token_option(), "--cors", "https://a.example, https://b.example:8443/");
    cr_expect_eq(SEND(.method = "OPTIONS", .path = TINY, .headers = {ours, preflight})->status,
                 204);
    cr_expect(strstr(http_header(server.http, "Access-Control-Allow-Headers"), "Authorization"));
    cr_expect_eq(SEND(.path = TINY, .headers = {ours})->status, 401);
    cr_expect_str_eq(http_header(server.http, allow), "https://b.example:8443");
    SEND(.path = TINY, .token = BOB, .headers = {"Origin: https://b.example"});
    cr_expect_str_empty(http_header(server.http, allow));
    cr_expect_str_eq(http_header(server.http, "Vary"), "Origin");
    daemon_stop(&server);
    assert_start_fails((struct daemon_options){.args = {"--cors", "a.example"}}, 2, "https://");
}
