/* Where the sun is, in a map and in a capture. */
#include <math.h>

#include "tests/http/fixtures.h"
#include "tests/support/served.h"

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
