/* Where the sun is, in a map and in a capture. */
#include <math.h>

#include "renderer/base/srgb.h"
#include "tests/http/fixtures.h"
#include "tests/support/served.h"
#include "tests/support/shapes.h"
#include "tests/support/splat_files.h"

TestSuite(suns, .timeout = 300);

enum { MAP_WIDTH = 256, MAP_HEIGHT = 128 };

struct sun {
    double azimuth, elevation, share;
};

static struct sun sun_of(const char *path, const char *member)
{
    struct sun sun;
    const struct http_reply *reply = SEND(.path = path);
    cr_assert_eq(json_unpack(reply->json, "{s:{s:F, s:F, s:F}}", member, "azimuth", &sun.azimuth,
                             "elevation", &sun.elevation, "share", &sun.share),
                 0, "%s", reply->text);
    return sun;
}

static void expect_no_sun(const char *path, const char *member)
{
    const struct http_reply *reply = SEND(.path = path);
    cr_expect(json_is_null(json_object_get(reply->json, member)), "%s: %s", path, reply->text);
}

static const char *if_changed(const char *path)
{
    fetch(path);
    return scratch_text("If-None-Match: %s", http_header(server.http, "ETag"));
}

/* A radiance of 1, but for one texel of 2^15. */
static void upload_map(const char *path, int x, int y)
{
    static char file[64 + 4 * MAP_WIDTH * MAP_HEIGHT];
    size_t size = (size_t)sprintf(file, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n",
                                  MAP_HEIGHT, MAP_WIDTH);
    for (int i = 0; i < MAP_WIDTH * MAP_HEIGHT; i++, size += 4)
        memcpy(file + size, (uint8_t[]){128, 128, 128, i == y * MAP_WIDTH + x ? 144 : 129}, 4);
    cr_assert_lt(SEND(.method = "PUT", .path = path, .body = file, .body_size = size)->status, 300);
}

Test(suns, a_map_says_where_its_sun_is)
{
    const char *path = "/v1/environments/uploads/default/a.hdr";
    START("--data", scratch_path("data"));
    upload_map(path, 64, 32);
    struct sun sun = sun_of(path, "sun");
    double polar = M_PI * 32.5 / MAP_HEIGHT;
    double strength = 0x1p15 * sin(polar) * 2 * M_PI * M_PI / (MAP_WIDTH * MAP_HEIGHT);
    cr_expect_float_eq(sun.azimuth, -2 * M_PI * 64.5 / MAP_WIDTH, 1e-3);
    cr_expect_float_eq(sun.elevation, M_PI / 2 - polar, 1e-3);
    cr_expect_float_eq(sun.share, strength / (strength + 4 * M_PI), 1e-3);

    const char *condition = if_changed(path);
    cr_expect_eq(SEND(.path = path, .headers = {condition})->status, 304);
    upload_map(path, 200, 32);
    cr_expect_eq(SEND(.path = path, .headers = {condition})->status, 200);
    cr_expect_gt(sun_of(path, "sun").azimuth, 0);

    expect_no_sun("/v1/environments/white", "sun");
    SEND(.path = "/v1/environments/absent.hdr");
    http_assert_problem(server.http, 404, "absent.hdr");
    daemon_stop(&server);
}

/* A ball over a floor, as photographed under that sun and an even sky. */
static void write_capture(const char *name, struct sun sun)
{
    static const struct shape items[] = {{{0, 0, 0}, .radius = 1},
                                         {{0, -1, 0}, .half = {{0, 0, 3}, {3, 0, 0}}}};
    struct shapes shapes = {items, COUNT_OF(items)};
    struct cloud cloud = shapes_cloud(shapes, 0.1);
    struct v3 way = v3_from_angles(sun.azimuth, sun.elevation);
    for (struct splat *s = cloud.splats; s < cloud.splats + cloud.header.count; s++) {
        struct v3 normal = {s->normal[0], s->normal[1], s->normal[2]};
        struct v3 place = {s->position[0], s->position[1], s->position[2]};
        bool is_lit = !shapes_trace(shapes, v3_add(place, v3_scale(normal, 0.01)), way).shape;
        double grey = srgb_encode(0.1 + 0.6 * is_lit * fmax(v3_dot(normal, way), 0));
        splat_paint(s, grey, grey, grey);
    }
    struct bytes file = write_dot_splat(&(struct splat_list){cloud.splats, cloud.header.count, 0});
    scratch_write(name, file.data, file.size);
    bytes_free(&file);
}

Test(suns, a_capture_says_where_its_sun_was_once_it_is_relit)
{
    const char *path = "/v1/scenes/runs/a.splat";
    struct sun truth = {.azimuth = 2, .elevation = 0.8};
    write_capture("runs/a.splat", truth);
    scratch_write_text("runs/a.view.json", "{\"up\": \"y\", \"env\": \"captured\"}");
    START(scratch_path("runs"));
    fetch(TINY "&mode=captured&env=white");
    expect_no_sun(path, "light");
    const char *condition = if_changed(path);

    struct blob by_view = fetch(TINY);
    cr_expect_eq(SEND(.path = path, .headers = {condition})->status, 200);
    struct sun sun = sun_of(path, "light");
    cr_expect_float_eq(sun.azimuth, truth.azimuth, 0.1);
    cr_expect_float_eq(sun.elevation, truth.elevation, 0.1);
    cr_expect(sun.share > 0.3 && sun.share < 1, "%g", sun.share);

    cr_expect(blobs_equal(by_view, fetch(TINY "&env=captured")));
    condition = if_changed(TINY "&env=captured");
    cr_expect_eq(SEND(.path = TINY "&env=captured", .headers = {condition})->status, 304);
    cr_expect_eq(SEND(.path = TINY "&env=white", .headers = {condition})->status, 200);
    cr_expect_not(blobs_equal(by_view, fetch(TINY "&env=captured&env_rotation=2")));
    fetch(TINY "&env=captured&frames=2&env_rotation=0..1");
    fetch(TINY "&env=captured&format=npy&keys=[{%22yaw%22:0},{%22yaw%22:1}]");
    cr_expect_eq(daemon_metric(&server, "relightd_resident_environments"), 1, "only white");

    write_scene("runs/a.splat", 1);
    served_settle();
    expect_no_sun(path, "light");
    daemon_stop(&server);
}

Test(suns, the_captured_light_is_built_in_and_only_for_captures)
{
    START(NULL);
    cr_expect(strstr(fetch("/v1/environments").data, "\"captured\""));
    expect_no_sun("/v1/environments/captured", "sun");
    SEND(.path = TINY "&scene=materials&env=captured");
    http_assert_problem(server.http, 400, "no captured light");
    daemon_stop(&server);
    const char *named = scratch_text("captured:%s", served_hdr("a.hdr", 100));
    assert_start_fails((struct daemon_options){.args = {named}}, 2, "is built in");
}
