/* What version 0.1.0 stored, spelt out here so that no change to a writer can change the test. */
#include "tests/http/fixtures.h"
#include "tests/support/served.h"

TestSuite(stored_files, .timeout = 120);

static int splats_in(const char *name)
{
    const struct http_reply *reply =
        http_get(server.http, scratch_text("/v1/scenes/uploads/alice/%s", name));
    cr_assert_eq(reply->status, 200, "%s", reply->text);
    return (int)json_integer_value(json_object_get(reply->json, "splats"));
}

Test(stored_files, uploads_open_and_stay_their_owner_s)
{
    served_splat("data/uploads/alice/my scan.splat", 100);
    served_ply("data/uploads/alice/point_cloud.ply", 200);
    served_hdr("data/uploads/alice/hall.hdr", 128);
    cr_assert(scratch_run("chmod -R go= data"));
    START(token_option(), "--data", scratch_path("data"));
    act_as(ALICE);

    cr_expect_eq(splats_in("my%20scan.splat"), 100);
    cr_expect_eq(splats_in("point_cloud.ply"), 200);
    fetch(TINY "&env=uploads/alice/hall.hdr");
    const char *path = "/v1/scenes/uploads/alice/point_cloud.ply";
    cr_expect_eq(SEND("DELETE", path, .token = BOB)->status, 403);
    cr_expect_eq(SEND(.method = "DELETE", .path = path)->status, 204);
    daemon_stop(&server);
}

Test(stored_files, an_upload_that_ends_in_zeros_opens_though_a_new_one_is_refused)
{
    const char *path = served_splat("data/uploads/alice/padded.splat", 100);
    cr_assert(scratch_run("truncate -s 16384 '%s'", path));
    START(token_option(), "--data", scratch_path("data"));
    act_as(ALICE);

    cr_expect_geq(splats_in("padded.splat"), 100);
    SEND("PUT", "/v1/scenes/uploads/alice/new.splat", .body = scratch_read(path, NULL),
         .body_size = 16384);
    http_assert_problem(server.http, 422, "still zeros");
    daemon_stop(&server);
}

/* access.c has the files that people write by hand. */
Test(stored_files, a_generated_token_still_lets_its_user_in)
{
    const char *token = "00112233445566778899aabbccddeeff";
    scratch_write("state/relightd/token", scratch_text("%s\n", token), strlen(token) + 1);
    cr_assert(scratch_run("chmod -R go= state"));
    START("--data", scratch_path("data"));
    cr_expect_str_eq(http_member(SEND(.path = "/v1/scenes", .token = token), "user"), "default");
    daemon_stop(&server);
}

Test(stored_files, the_query_in_a_png_is_read_and_draws_what_it_asked_for)
{
    static const struct {
        const char *stored, *asked;
    } queries[] = {
        {"scene=ellipsoid&width=32&height=24&mode=diffuse&azimuth=0.7853981633974483&metallic=0.5"
         "&base_color=20c040&background=transparent&bits=16",
         "mode=1&azimuth=45deg&metallic=0.5&base_color=20c040&background=transparent&bits=16"},
        {"scene=ellipsoid&width=32&height=24&azimuth=0..6.283185307179586&frames=3",
         "azimuth=0..360deg&frames=3"},
        {"scene=ellipsoid&width=32&height=24&lights=%5B%7B%22type%22:%22spot%22,%22position%22:"
         "%5B1,2,3%5D,%22direction%22:%5B-0.5,-1,-1.5%5D,%22color%22:%22ffffff%22,%22intensity%22:"
         "3,"
         "%22inner_angle%22:0.5890486225480862,%22outer_angle%22:0.7853981633974483%7D%5D",
         "lights=[{%22type%22:%22spot%22,%22position%22:[1,2,3],%22target%22:[0,0,0]}]"},
    };
    START("--no-auth");
    for (size_t i = 0; i < COUNT_OF(queries); i++) {
        cr_assert(scratch_run("/usr/bin/python3 -c \"from PIL import Image, PngImagePlugin\n"
                              "text = PngImagePlugin.PngInfo()\n"
                              "text.add_text('relightd', '%s')\n"
                              "Image.new('RGB', (32, 24)).save('old.png', pnginfo=text)\" &&"
                              "'%s' info old.png >query",
                              queries[i].stored, daemon_program()));
        cr_expect_str_eq(scratch_read(scratch_path("query"), NULL),
                         scratch_text("%s\n", queries[i].stored));
        struct blob stored = fetch(scratch_text("/v1/render?%s", queries[i].stored));
        cr_expect(blobs_equal(stored, fetch(scratch_text(TINY "&%s", queries[i].asked))), "%s",
                  queries[i].stored);
    }
    daemon_stop(&server);
}
