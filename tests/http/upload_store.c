/* What the folder of uploads takes, and how daemons share it. */
#include <signal.h>
#include <unistd.h>

#include "tests/http/fixtures.h"
#include "tests/support/served.h"

TestSuite(upload_store, .timeout = 120);

#define SCENES "/v1/scenes/uploads/alice/"
#define MAPS "/v1/environments/uploads/alice/"

/* `option` and `variable` may be NULL. */
static void start(struct daemon *daemon, const char *option, const char *variable)
{
    daemon_start(daemon, (struct daemon_options){
                             .args = {token_option(), "--data", scratch_path("state/data"), option},
                             .env = {variable}});
    snprintf(daemon->address.token, sizeof daemon->address.token, ALICE);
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

Test(upload_store, no_name_makes_a_user_s_folder_one_scene)
{
    start(&server, NULL, NULL);
    const char *file = served_ply("a.ply", 2);
    http_get(server.http, "/v1/scenes");
    cr_assert_eq(put(SCENES "my%20scan.PLY", file), 201);
    cr_assert_eq(put_to(&server, SCENES "point_cloud.ply", file, "If-None-Match: *"), 201);
    const struct http_reply *list = http_get(server.http, "/v1/scenes");
    cr_expect_str_eq(
        ids_in_list(json_object_get(list->json, "scenes")),
        "ellipsoid materials alcove uploads/alice/my scan.PLY uploads/alice/point_cloud.ply");
    cr_expect_str_eq(stored_files(), "alice/my scan.PLY alice/point_cloud.ply");
    daemon_stop(&server);
}

Test(upload_store, takes_only_plain_names)
{
    start(&server, NULL, NULL);
    const char *file = served_ply("a.ply", 1);
    cr_assert_eq(put(SCENES "a.ply", file), 201);
    cr_expect_eq(SEND(.method = "DELETE", .path = MAPS "a.ply")->status, 404);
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
    cr_expect_str_eq(stored_files(), "alice/a.ply");
    daemon_stop(&server);
}

Test(upload_store, a_bad_file_leaves_the_earlier_one)
{
    start(&server, NULL, NULL);
    cr_assert_eq(put(SCENES "a.ply", served_ply("a.ply", 90)), 201);
    cr_assert(scratch_run("head -c 900 a.ply >cut.ply"));
    put(SCENES "a.ply", scratch_path("cut.ply"));
    http_assert_problem(server.http, 422, "uploads/alice/a.ply: the file is incomplete");
    cr_expect_eq(put(SCENES "b.gltf", served_gltf("b.gltf", "a.ply")), 422);
    put(SCENES "b.txt", scratch_path("a.ply"));
    http_assert_problem(server.http, 422, "ends in .ply");
    cr_expect_eq(put(MAPS "dusk.exr", served_hdr("dusk.hdr", 100)), 422);
    cr_expect_eq(put(MAPS "dusk.hdr", scratch_write("exr", "\x76\x2f\x31\x01\x02", 5)), 422);
    cr_expect_eq(splats_at(&server, SCENES "a.ply"), 90);
    cr_expect_str_eq(stored_files(), "alice/a.ply");
    daemon_stop(&server);
}

Test(upload_store, two_daemons_share_the_folder_and_its_quota)
{
    struct daemon other;
    start(&server, "--max-data=15000", "RELIGHTD_MAX_USER_DATA=1M");
    start(&other, "--max-data=15000", "RELIGHTD_MAX_USER_DATA=1M");
    const char *file = served_ply("a.ply", 100); /* 6 KB */
    cr_assert_eq(put(SCENES "a.ply", file), 201);
    cr_expect_eq(splats_at(&other, SCENES "a.ply"), 100);
    cr_assert_eq(put_to(&other, SCENES "b.ply", file, NULL), 201);
    put(SCENES "c.ply", file);
    http_assert_problem(server.http, 507, "--max-data");
    cr_expect_eq(put_to(&server, SCENES "c.ply", file, "Transfer-Encoding: chunked"), 507);
    cr_expect_eq(put(SCENES "b.ply", file), 200);
    cr_expect_eq(SEND(.method = "DELETE", .path = SCENES "a.ply")->status, 204);
    cr_expect_eq(put_to(&other, SCENES "c.ply", file, NULL), 201);
    daemon_stop(&other);
    daemon_stop(&server);
}

/* Sends half of a file, and returns once the daemon has written some of it. */
static int start_replacing(void)
{
    size_t size;
    const char *body = scratch_read(served_ply("large.ply", 100000), &size);
    int fd = socket_open(server.port, scratch_text("PUT " SCENES "a.ply HTTP/1.1\r\nHost: localhost"
                                                   "\r\nAuthorization: Bearer " ALICE
                                                   "\r\nContent-Length: %zu\r\n\r\n",
                                                   size));
    cr_assert(socket_send(fd, body, size / 2));
    cr_assert(scratch_run("until find -L /proc/%d/fd -maxdepth 1 -mmin -1 -size +1000k 2>&- | "
                          "grep -q .; do sleep 0.02; done",
                          server.pid));
    return fd;
}

static int put_as_bob(const char *file)
{
    act_as(BOB);
    return put("/v1/scenes/uploads/bob/b.ply", file);
}

Test(upload_store, a_file_that_is_being_replaced_counts_once)
{
    start(&server, "--max-data=12000000", NULL);
    cr_assert_eq(put(SCENES "a.ply", served_ply("a.ply", 100000)), 201); /* 5.6 MB */
    cr_assert(scratch_run("touch -d '-1 hour' state/data/uploads/alice/a.ply"));
    int fd = start_replacing();
    cr_expect_eq(put_as_bob(served_ply("b.ply", 55000)), 201);
    close(fd);
    daemon_stop(&server);
}

Test(upload_store, one_user_leaves_room_for_the_others)
{
    start(&server, "--max-data=30000", NULL);
    const char *file = served_ply("a.ply", 100); /* 6 KB */
    cr_assert_eq(put(SCENES "a.ply", file), 201);
    cr_assert_eq(put(SCENES "b.ply", file), 201);
    put(SCENES "c.ply", file);
    http_assert_problem(server.http, 507, "a user may hold as much as is left");
    cr_expect_eq(put_to(&server, SCENES "c.ply", file, "Transfer-Encoding: chunked"), 507);
    cr_expect_eq(put_as_bob(file), 201);
    act_as(ALICE);
    cr_expect_eq(put(SCENES "b.ply", file), 200);
    daemon_stop(&server);

    start(&server, "--max-user-data=20000", NULL);
    cr_expect_eq(put(SCENES "c.ply", file), 201);
    put(SCENES "d.ply", file);
    http_assert_problem(server.http, 507, "--max-user-data");
    daemon_stop(&server);
}

Test(upload_store, a_user_may_store_only_so_many_files)
{
    start(&server, NULL, NULL);
    const char *file = served_ply("a.ply", 1);
    cr_assert_eq(put(SCENES "a.ply", file), 201);
    cr_assert(scratch_run("cd state/data/uploads/alice && seq -f %%g.ply 4094 | xargs touch"));
    cr_expect_eq(put(SCENES "b.ply", file), 201);
    put(SCENES "c.ply", file);
    http_assert_problem(server.http, 507, "4096 files");
    cr_expect_eq(put(SCENES "b.ply", served_ply("larger.ply", 2)), 200);
    cr_expect_eq(put_as_bob(file), 201);
    daemon_stop(&server);
}

Test(upload_store, one_user_leaves_inodes_for_the_others)
{
    START_FAULTY(token_option(), "--data", scratch_path("data"));
    inject_fault("two-inodes");
    act_as(ALICE);
    const char *file = served_ply("a.ply", 1);
    cr_assert_eq(put(SCENES "a.ply", file), 201);
    cr_assert_eq(put(SCENES "b.ply", file), 201);
    put(SCENES "c.ply", file);
    http_assert_problem(server.http, 507, "room for 2 more files");
    cr_expect_eq(put_as_bob(file), 201);
    daemon_stop(&server);
}

Test(upload_store, an_only_user_has_all_of_it)
{
    START("--data", scratch_path("data"), "--max-data=7000");
    cr_expect_eq(put("/v1/scenes/uploads/default/a.ply", served_ply("a.ply", 100)), 201);
    daemon_stop(&server);
}

static void kill_during_an_upload(void)
{
    int fd = start_replacing();
    kill(server.pid, SIGKILL);
    cr_expect_eq(daemon_wait(&server), 128 + SIGKILL);
    close(fd);
    cr_expect(scratch_run("cmp a.ply state/data/uploads/alice/a.ply"));
}

Test(upload_store, on_nfs_only_abandoned_drafts_are_swept)
{
    const char *like_nfs = scratch_text("LD_PRELOAD=%s/preload/like_nfs.so", test_program_folder());
    struct daemon other;
    start(&server, NULL, like_nfs);
    cr_assert_eq(put(SCENES "a.ply", served_ply("a.ply", 7)), 201);
    int fd = start_replacing();
    start(&other, NULL, like_nfs);
    cr_expect(strstr(stored_files(), ".incoming-"));
    close(fd);
    cr_assert(
        scratch_run("while ls -A state/data/uploads | grep -q incoming; do sleep 0.02; done"));

    kill_during_an_upload();
    cr_expect(strstr(stored_files(), ".incoming-"));
    cr_expect_eq(put_to(&other, SCENES "b.ply", scratch_path("a.ply"), NULL), 201);
    cr_expect_str_eq(stored_files(), "alice/a.ply alice/b.ply");
    daemon_stop(&other);
}
