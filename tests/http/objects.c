/* Frames that need several scenes. */
#include <unistd.h>

#include "tests/http/fixtures.h"
#include "tests/support/requests.h"
#include "tests/support/served.h"

TestSuite(objects, .timeout = 180);

#define ROOM TINY "&scene=runs/room.splat"

/* `list` has single quotes for double ones. */
static const char *room_with(const char *list)
{
    return request_quoted(scratch_text(ROOM "&objects=[%s]", list));
}

static const char *write_scenes(void)
{
    write_scene("runs/room.splat", 1);
    write_scene("runs/urn.splat", 2);
    write_scene("runs/vase.splat", 3);
    return scratch_path("runs");
}

static void write_json(const char *name, const char *json)
{
    scratch_write_text(name, request_quoted(json));
}

static const char *etag_of(const char *path)
{
    cr_assert_eq(SEND(.method = "HEAD", .path = path)->status, 200);
    return scratch_text("%s", http_header(server.http, "ETag"));
}

Test(objects, a_scene_is_loaded_once_and_each_counts_in_the_etag)
{
    START(write_scenes());
    fetch(ROOM);
    double loads = daemon_metric(&server, "relightd_loads_total");
    const char *staged =
        room_with("{'scene':'runs/urn.splat'},{'scene':'runs/room.splat','yaw':1},"
                  "{'scene':'runs/urn.splat','scale':2},{'scene':'runs/vase.splat'}");
    const char *in_a_key =
        request_quoted(ROOM "&keys=[{},{'objects':[{'scene':'runs/vase.splat'}]}]");
    fetch(staged);
    cr_expect_eq(daemon_metric(&server, "relightd_loads_total"), loads + 2);

    const char *before[] = {etag_of(ROOM), etag_of(staged), etag_of(in_a_key)};
    cr_expect_str_eq(etag_of(staged), before[1]);
    write_scene("runs/vase.splat", 4);
    served_settle();
    cr_expect_str_eq(etag_of(ROOM), before[0]);
    cr_expect_str_neq(etag_of(staged), before[1]);
    cr_expect_str_neq(etag_of(in_a_key), before[2]);
    daemon_stop(&server);
}

Test(objects, a_fault_of_their_files_names_the_object)
{
    write_scene("secret.splat", 5);
    write_scenes();
    write_json("runs/vase.view.json", "{'yaww': 1}");
    write_json("runs/urn.view.json", "{'objects': [{'scene': 'runs/gone.splat'}]}");
    START(scratch_path("runs"));
    const char *const missing[] = {"runs/gone.splat", "runs/../secret.splat",
                                   scratch_path("secret.splat")};
    for (size_t i = 0; i < COUNT_OF(missing); i++) {
        const struct http_reply *reply = http_get(
            server.http,
            room_with(scratch_text("{'scene':'runs/urn.splat'},{'scene':'%s'}", missing[i])));
        http_assert_problem(server.http, 404, "objects[1]: there is no scene");
        cr_expect_str_eq(http_member(reply, "parameter"), "objects");
    }
    http_get(server.http, request_quoted(ROOM "&keys=[{},{'objects':[{'scene':'gone'}]}]"));
    http_assert_problem(server.http, 404, "keys[1]: objects[0]: there is no scene");
    http_get(server.http, room_with("{'scene':'runs/vase.splat'}"));
    http_assert_problem(server.http, 422, "objects[0]: runs/vase.splat: vase.view.json");
    http_get(server.http, TINY "&scene=runs/urn.splat");
    http_assert_problem(server.http, 404, "urn.view.json: objects[0]: there is no scene");
    fetch(TINY "&scene=runs/urn.splat&objects=[]");
    daemon_stop(&server);
}

Test(objects, their_notices_come_with_the_frame)
{
    served_ply("runs/run/point_cloud/iteration_7/point_cloud.ply", 20);
    scratch_write_text("runs/run/point_cloud/iteration_9/point_cloud.ply", "ply");
    write_scenes();
    served_backdate();
    START(scratch_path("runs"));
    fetch(room_with("{'scene':'runs/run'}"));
    cr_expect(strstr(http_header(server.http, "Relightd-Notice"), "runs/run: showing"));
    daemon_stop(&server);
}

static bool is_told_remote(const char *path)
{
    cr_assert_eq(SEND(.method = "HEAD", .path = request_quoted(path))->status, 200, "%s", path);
    return strstr(http_header(server.http, "Relightd-Notice"), "objects[1] casts no shadow");
}

#define URN_AT(x) "[{'scene':'runs/vase.splat'},{'scene':'runs/urn.splat','position':[" #x ",0,0]}]"

Test(objects, one_too_far_off_to_cast_gets_a_notice_wherever_shadows_are_drawn)
{
    write_scenes();
    served_backdate();
    START(scratch_path("runs"));
    cr_expect(is_told_remote(ROOM "&mode=combined&objects=" URN_AT(1000)));
    cr_expect(is_told_remote(ROOM "&ground=true&objects=" URN_AT(1000)));
    cr_expect(is_told_remote(ROOM "&format=npz&layers=depth,shadow&objects=" URN_AT(1000)));
    cr_expect(is_told_remote(ROOM "&mode=combined&keys=[{},{'objects':" URN_AT(1000) "},{}]"));
    cr_expect(is_told_remote(
        ROOM "&mode=combined&frames=3000&shadow_range=100..1&objects=" URN_AT(1000)));

    cr_expect_not(is_told_remote(ROOM "&mode=combined&objects=" URN_AT(3)));
    cr_expect_not(is_told_remote(ROOM "&mode=combined&shadow_range=100&objects=" URN_AT(1000)));
    cr_expect_not(is_told_remote(ROOM "&mode=combined&shadows=false&objects=" URN_AT(1000)));
    cr_expect_not(is_told_remote(ROOM "&mode=captured&objects=" URN_AT(1000)));
    daemon_stop(&server);
}

/* Sized for the CPU device: two of these scenes and their frame fit, and eight alone do not. */
#define TIGHT "--gpu-memory=20M", "--device=cpu"
enum { LARGE_SCENES = 8, LARGE_SPLATS = 75000 };

static void start_tight(void)
{
    const char *folder = write_numbered_scenes(LARGE_SCENES, LARGE_SPLATS);
    served_backdate();
    START(folder, TIGHT);
}

static const char *frame_of(int first, int count)
{
    const char *list = "";
    for (int i = 1; i < count; i++)
        list = scratch_text("%s,{'scene':'runs/%d.splat','crop':[0,0,0,0.2,0.2,0.2]}", list,
                            (first + i) % LARGE_SCENES);
    return request_quoted(scratch_text(
        TINY "&scene=runs/%d.splat&crop=0,0,0,0.2,0.2,0.2&objects=[%s]", first, list + 1));
}

Test(objects, scenes_that_cannot_fit_together_are_refused_and_evict_nothing)
{
    start_tight();
    fetch(frame_of(0, 2));
    double evictions = daemon_metric(&server, "relightd_evictions_total");
    http_get(server.http, frame_of(0, LARGE_SCENES));
    http_assert_problem(server.http, 507, "do not fit together");
    cr_expect_eq(daemon_metric(&server, "relightd_evictions_total"), evictions);
    fetch(frame_of(3, 2));
    daemon_stop(&server);
}

/* A load that waited for the frame's own other scenes to go would take half a minute each time. */
Test(objects, scenes_that_only_just_fit_do_not_wait_for_each_other)
{
    start_tight();
    for (int first = 0; first < LARGE_SCENES; first++)
        cr_expect_eq(SEND(.method = "HEAD", .path = frame_of(first, 5))->status, 200);
    daemon_stop(&server);
}

Test(objects, requests_that_need_one_anothers_room_all_finish)
{
    start_tight();
    int sockets[2 * LARGE_SCENES];
    for (int i = 0; i < 2 * LARGE_SCENES; i++)
        sockets[i] = begin_get(frame_of(3 * i % LARGE_SCENES, 2), server.address.token);
    for (int i = 0; i < 2 * LARGE_SCENES; i++) {
        cr_expect_eq(socket_status(sockets[i]), 200, "request %d", i);
        close(sockets[i]);
    }
    cr_expect_gt(daemon_metric(&server, "relightd_evictions_total"), 0);
    daemon_stop(&server);
}
