#include <criterion/criterion.h>
#include <signal.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "tests/support/daemon.h"
#include "tests/support/scratch.h"
#include "tests/support/served.h"

TestSuite(upload, .timeout = 120);

#define ANN "ann-0123456789abcdef"
#define BOB "bob-0123456789abcdef"
#define SCENES "/v1/scenes/uploads/ann/"
#define MAPS "/v1/environments/uploads/ann/"

static struct daemon server;

/* `option` and `variable` may be NULL. */
static void start(struct daemon *daemon, const char *option, const char *value,
                  const char *variable)
{
    static const char tokens[] = "ann " ANN "\nbob " BOB "\n";
    daemon_start(
        daemon,
        (struct daemon_options){
            .args = {"--token-file", scratch_write("tokens", tokens, strlen(tokens)), "--data",
                     scratch_path("state/data"), option, value},
            .env = {scratch_text("LD_PRELOAD=%s/preload/disk_faults.so", test_program_folder()),
                    scratch_text("DISK_FAULT_FLAGS=%s", scratch_path("")), variable}});
    strcpy(daemon->address.token, ANN);
}

static int put_to(struct daemon *daemon, const char *route, const char *file, const char *header)
{
    struct http_request request = {.method = "PUT", .path = route, .headers = {header}};
    request.body = scratch_read(file, &request.body_size);
    return http_send(daemon->http, request)->status;
}

static int put(const char *route, const char *file)
{
    return put_to(&server, route, file, NULL);
}

static int delete_as(const char *token, const char *route)
{
    return http_send(server.http,
                     (struct http_request){.method = "DELETE", .path = route, .token = token})
        ->status;
}

static json_int_t splats_at(struct daemon *daemon, const char *route)
{
    return json_integer_value(json_object_get(http_get(daemon->http, route)->json, "splats"));
}

static const char *stored_files(void)
{
    cr_assert(scratch_run("cd state/data/uploads && find . -type f -printf '%%P\\n' | sort | "
                          "paste -sd ' ' | tr -d '\\n' >%s",
                          scratch_path("found")));
    return scratch_read(scratch_path("found"), NULL);
}

Test(upload, stores_replaces_and_deletes_with_effect_at_once)
{
    start(&server, NULL, NULL, NULL);
    cr_assert_eq(put(SCENES "my%20scan.PLY", served_ply("first.ply", 30000)), 201);
    cr_expect(scratch_run("cmp first.ply state/data/uploads/ann/*.PLY && "
                          "test $(stat -c %%a state/data/uploads/ann/*.PLY) = 600"));
    const char *frame = "/v1/render?scene=uploads/ann/my%20scan.PLY&width=8&height=8";
    cr_expect_eq(http_get(server.http, frame)->status, 200);
    cr_expect_eq(
        put_to(&server, SCENES "my%20scan.PLY", served_ply("second.ply", 2), "If-None-Match: *"),
        412);
    cr_expect_eq(put(SCENES "my%20scan.PLY", scratch_path("second.ply")), 200);
    cr_expect_eq(splats_at(&server, SCENES "my%20scan.PLY"), 2);

    /* This name would make any other folder one scene. */
    cr_expect_eq(
        put_to(&server, SCENES "point_cloud.ply", scratch_path("second.ply"), "If-None-Match: *"),
        201);
    cr_expect_str_eq(
        ids_in_list(json_object_get(http_get(server.http, "/v1/scenes")->json, "scenes")),
        "ellipsoid materials uploads/ann/my scan.PLY uploads/ann/point_cloud.ply");
    cr_expect_eq(delete_as(NULL, SCENES "my%20scan.PLY"), 204);
    cr_expect_eq(http_get(server.http, frame)->status, 404);
    cr_expect_eq(delete_as(NULL, SCENES "my%20scan.PLY"), 404);
    cr_expect_str_eq(stored_files(), "ann/point_cloud.ply");
    daemon_stop(&server);
}

Test(upload, only_the_owner_changes_a_file_and_only_under_a_plain_name)
{
    start(&server, NULL, NULL, NULL);
    const char *file = served_ply("a.ply", 1);
    cr_assert_eq(put(SCENES "a.ply", file), 201);
    cr_expect_eq(delete_as(BOB, SCENES "a.ply"), 403);
    cr_expect_eq(delete_as(NULL, MAPS "a.ply"), 404);
    cr_expect_eq(put("/v1/scenes/uploads/bob/a.ply", file), 403);
    const char *names[] = {"../bob/a.ply",
                           "..%2F..%2Fa.ply",
                           "x/a.ply",
                           ".a.ply",
                           "a%0A.ply",
                           "%FF.ply",
                           scratch_text("%0300d.ply", 0)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int status = put(scratch_text(SCENES "%s", names[i]), file);
        cr_expect(status == 400 || status == 404 || status == 405, "%s: %d", names[i], status);
    }
    cr_expect_str_eq(stored_files(), "ann/a.ply");
    daemon_stop(&server);
}

Test(upload, a_bad_file_leaves_the_earlier_one)
{
    start(&server, NULL, NULL, NULL);
    cr_assert_eq(put(SCENES "a.ply", served_ply("a.ply", 90)), 201);
    cr_assert(scratch_run("head -c 900 a.ply >cut.ply"));
    put(SCENES "a.ply", scratch_path("cut.ply"));
    http_assert_problem(server.http, 422, "uploads/ann/a.ply: the file is incomplete");
    cr_expect_eq(put(SCENES "b.gltf", served_gltf("b.gltf", "a.ply")), 422);
    put(SCENES "b.txt", scratch_path("a.ply"));
    http_assert_problem(server.http, 422, "ends in .ply");
    cr_expect_eq(splats_at(&server, SCENES "a.ply"), 90);
    cr_expect_str_eq(stored_files(), "ann/a.ply");
    daemon_stop(&server);
}

Test(upload, a_radiance_map_can_be_uploaded_and_no_other)
{
    start(&server, NULL, NULL, NULL);
    cr_expect_eq(put(MAPS "dusk.hdr", served_hdr("dusk.hdr", 100)), 201);
    cr_expect_eq(http_get(server.http, "/v1/render?env=uploads/ann/dusk.hdr&width=8")->status, 200);
    cr_expect_eq(put(MAPS "dusk.exr", scratch_path("dusk.hdr")), 422);
    cr_expect_eq(put(MAPS "other.hdr", scratch_write("exr", "\x76\x2f\x31\x01\x02", 5)), 422);
    cr_expect_eq(delete_as(NULL, MAPS "dusk.hdr"), 204);
    cr_expect_str_eq(stored_files(), "");
    daemon_stop(&server);
}

Test(upload, a_body_past_the_limit_is_refused_with_or_without_a_length)
{
    start(&server, "--max-upload", "4096", NULL);
    put(SCENES "a.ply", served_ply("a.ply", 100));
    http_assert_problem(server.http, 413, "--max-upload");
    put_to(&server, SCENES "a.ply", scratch_path("a.ply"), "Transfer-Encoding: chunked");
    http_assert_problem(server.http, 413, "--max-upload");
    cr_expect_str_eq(stored_files(), "");
    daemon_stop(&server);
}

Test(upload, two_daemons_share_the_folder_and_its_quota)
{
    struct daemon other;
    start(&server, "--max-data", "15000", NULL);
    start(&other, "--max-data", "15000", NULL);
    const char *file = served_ply("a.ply", 100); /* 6 KB */
    cr_assert_eq(put(SCENES "a.ply", file), 201);
    cr_expect_eq(splats_at(&other, SCENES "a.ply"), 100);
    cr_assert_eq(put_to(&other, SCENES "b.ply", file, NULL), 201);
    put(SCENES "c.ply", file);
    http_assert_problem(server.http, 507, "--max-data");
    cr_expect_eq(put_to(&server, SCENES "c.ply", file, "Transfer-Encoding: chunked"), 507);
    cr_expect_eq(put(SCENES "b.ply", file), 200);
    cr_expect_eq(delete_as(NULL, SCENES "a.ply"), 204);
    cr_expect_eq(put_to(&other, SCENES "c.ply", file, NULL), 201);
    daemon_stop(&other);
    daemon_stop(&server);
}

Test(upload, a_full_disk_is_an_error_and_loses_nothing)
{
    start(&server, NULL, NULL, NULL);
    cr_assert_eq(put(SCENES "a.ply", served_ply("a.ply", 1)), 201);
    const char *larger = served_ply("larger.ply", 100);
    const char *flags[] = {"write", "sync"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const char *flag = scratch_write(flags[i], "", 0);
        put(SCENES "a.ply", larger);
        http_assert_problem(server.http, 507, "No space left");
        unlink(flag);
        cr_expect_str_eq(stored_files(), "ann/a.ply");
        cr_expect(scratch_run("cmp a.ply state/data/uploads/ann/a.ply"));
    }
    cr_expect_eq(put(SCENES "a.ply", larger), 200);
    daemon_stop(&server);
}

/* Sends half of a file, and returns once the daemon has written some of it. */
static int start_replacing(void)
{
    size_t size;
    const char *body = scratch_read(served_ply("large.ply", 200000), &size);
    int fd = socket_open(server.port, scratch_text("PUT " SCENES "a.ply HTTP/1.1\r\nHost: localhost"
                                                   "\r\nAuthorization: Bearer " ANN
                                                   "\r\nContent-Length: %zu\r\n\r\n",
                                                   size));
    cr_assert(socket_send(fd, body, size / 2));
    cr_assert(scratch_run("until find -L /proc/%d/fd -maxdepth 1 -type f -size +1000k -perm 600 "
                          "2>/dev/null | grep -q .; do sleep 0.02; done",
                          server.pid));
    return fd;
}

static void kill_during_an_upload(void)
{
    int fd = start_replacing();
    kill(server.pid, SIGKILL);
    cr_expect_eq(daemon_wait(&server), 128 + SIGKILL);
    close(fd);
    cr_expect(scratch_run("cmp a.ply state/data/uploads/ann/a.ply"));
}

Test(upload, a_killed_daemon_leaves_the_earlier_file_and_no_litter)
{
    start(&server, NULL, NULL, NULL);
    cr_assert_eq(put(SCENES "a.ply", served_ply("a.ply", 7)), 201);
    kill_during_an_upload();
    start(&server, NULL, NULL, NULL);
    cr_expect_str_eq(stored_files(), "ann/a.ply");
    cr_expect_eq(splats_at(&server, SCENES "a.ply"), 7);
    daemon_stop(&server);
}

Test(upload, on_nfs_only_abandoned_drafts_are_swept)
{
    struct daemon other;
    start(&server, NULL, NULL, "DISK_LIKE_NFS=1");
    cr_assert_eq(put(SCENES "a.ply", served_ply("a.ply", 7)), 201);
    int fd = start_replacing();
    start(&other, NULL, NULL, "DISK_LIKE_NFS=1");
    cr_expect(strstr(stored_files(), ".incoming-"));
    close(fd);
    cr_assert(
        scratch_run("while ls -A state/data/uploads | grep -q incoming; do sleep 0.02; done"));

    kill_during_an_upload();
    cr_expect(strstr(stored_files(), ".incoming-"));
    cr_expect_eq(put_to(&other, SCENES "b.ply", scratch_path("a.ply"), NULL), 201);
    cr_expect_str_eq(stored_files(), "ann/a.ply ann/b.ply");
    daemon_stop(&other);
}

Test(upload, is_off_without_a_data_folder)
{
    daemon_start(&server, (struct daemon_options){0});
    put("/v1/scenes/uploads/default/a.ply", served_ply("a.ply", 1));
    http_assert_problem(server.http, 403, "--data");
    daemon_stop(&server);
}
