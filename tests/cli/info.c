#include "tests/cli/shell.h"
#include "tests/support/daemon.h"

TestSuite(info, .timeout = CLI_TEST_SECONDS);

Test(info, prints_what_the_daemon_says_and_needs_no_device)
{
    write_scene_folder("garden");
    struct daemon daemon;
    daemon_start(&daemon, (struct daemon_options){.args = {scratch_path("garden")}});
    for (const char *const *id = (const char *[]){"garden", "ellipsoid", NULL}; *id; id++) {
        const char *text = succeeds(scratch_text("VK_ICD_FILENAMES=/none relightd info %s", *id));
        json_t *printed = json_loads(text, 0, NULL);
        const struct http_reply *reply = http_get(daemon.http, scratch_text("/v1/scenes/%s", *id));
        char *ours = json_dumps(printed, JSON_REAL_PRECISION(15));
        char *theirs = json_dumps(reply->json, JSON_REAL_PRECISION(15));
        cr_expect_str_eq(ours, theirs);
        free(ours);
        free(theirs);
        json_decref(printed);
    }
    daemon_stop(&daemon);
}

Test(info, one_bad_file_does_not_hide_the_others)
{
    write_scene_folder("runs/a");
    write_scene_folder("runs/c");
    struct outcome outcome = shell("touch runs/b.ply runs/d.ply; relightd info runs | jq -r .id");
    cr_assert_eq(outcome.status, 1);
    cr_assert_str_eq(outcome.out, "runs/a\nruns/c\n");
    assert_holds(outcome.err, "runs/b.ply");
    assert_holds(outcome.err, "runs/d.ply");
}

Test(info, no_control_character_reaches_the_terminal)
{
    write_scene_folder("runs/a\xC2\x9B\xC3\xA9");
    assert_holds(succeeds("relightd info runs"), "runs/a\\u009B\xC3\xA9");
    fails(1, "relightd info $'a\\e[2J\\n\\xc2\\x9b\\x9b\\xc3\\xa9.ply'", "a?[2J????\xC3\xA9.ply");
    fails(1, "printf 'ply\\nformat \\xc2\\x9bK 1.0\\nend_header\\n' >a.ply; relightd info a.ply",
          "??K");
}

Test(info, says_when_there_is_nothing_to_describe)
{
    fails(1, "mkdir empty; relightd info empty", "no scene in empty");
    fails(1, "relightd info gone.ply", "gone.ply");
    fails(1, "ffmpeg -v error -f lavfi -i color=s=8x8 -frames 1 a.png; relightd info a.png",
          "a.png holds no query");
}

Test(info, the_query_of_a_png_makes_it_again)
{
    succeeds(RENDER "azimuth=0..90deg frames=2 base_color='#20c040' -o a.png\n"
                    "relightd render --query \"$(relightd info a.png)\" -o b.png; cmp a.png b.png");
}
