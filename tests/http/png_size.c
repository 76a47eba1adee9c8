#include <criterion/criterion.h>

#include "renderer/image/png_read.h"
#include "tests/support/daemon.h"
#include "tests/support/patterns.h"

TestSuite(png_size, .timeout = 120);

#define ELLIPSOID "/v1/render?scene=ellipsoid&width=1920&height=1080"

Test(png_size, the_ellipsoid_has_the_pixels_of_libpngs_file_and_at_most_a_quarter_more_bytes)
{
    struct daemon daemon;
    daemon_start(&daemon, (struct daemon_options){0});
    const struct http_reply *reply = http_get(daemon.http, ELLIPSOID "&compression=small");
    size_t small_size = reply->size;
    struct image pixels;
    struct error err = {0};
    cr_assert(png_decode((const uint8_t *)reply->text, reply->size, &pixels, NULL, &err), "%s",
              err.message);

    reply = http_get(daemon.http, ELLIPSOID);
    assert_png_holds(
        &(struct image_file){.data = (const uint8_t *)reply->text, .size = reply->size}, &pixels);
    cr_expect_leq(reply->size, 1.25 * (double)small_size, "%zu bytes against libpng's %zu",
                  reply->size, small_size);
    bytes_free(&pixels.data);
    daemon_stop(&daemon);
}
