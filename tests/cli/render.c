#include "renderer/base/numbers.h"
#include "tests/cli/shell.h"
#include "tests/support/daemon.h"

TestSuite(render, .timeout = CLI_TEST_SECONDS);

Test(render, writes_the_bytes_that_http_sends)
{
    static const struct {
        const char *arguments, *file, *query;
    } cases[] = {
        {"", "a.png", ""},
        {"camera_name=side roughness=0.2", "a.PNG", "camera_name=side&roughness=0.2"},
        {"scene=ellipsoid light_color='#ff8000'", "a.jpeg",
         "scene=ellipsoid&light_color=%23ff8000&format=jpeg"},
        {"mode=depth", "a.npy", "mode=depth&format=npy"},
        {"mode=normals", "a.exr", "mode=normals&format=exr"},
        {"yaw=0..360deg frames=3", "turn.png", "yaw=0..360deg&frames=3"},
    };
    write_scene_folder("garden");
    struct daemon daemon;
    daemon_start(&daemon, (struct daemon_options){.args = {scratch_path("garden")}});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *query = cases[i].query;
        const struct http_reply *reply =
            http_get(daemon.http,
                     scratch_text("/v1/render?width=48&height=32%s%s", *query ? "&" : "", query));
        cr_assert_eq(reply->status, 200, "%s", reply->text);
        scratch_write("served", reply->text, reply->size);
        succeeds(scratch_text(RENDER "garden %s -o %s; cmp served %s", cases[i].arguments,
                              cases[i].file, cases[i].file));
    }
    daemon_stop(&daemon);
}

Test(render, a_sweep_gives_the_same_frames_in_every_form)
{
    succeeds("sweep() { " RENDER "azimuth=0..2 frames=4 \"$@\"; }\n"
             "sweep -o new/100%/%03d.png; sweep -o - >stream; sweep -o turn.png\n"
             "sweep frame=2 -o part/%2d.png; " RENDER "azimuth=1 -o single.png\n"
             "cat new/100%/*.png | cmp - stream\n"
             "cmp new/100%/002.png part/02.png\n"
             "relightd compare part/02.png single.png --min-psnr inf\n"
             "relightd compare new/100%/000.png turn.png --min-psnr inf");
    cr_assert_str_eq(succeeds("ls -A new/100%"), "000.png\n001.png\n002.png\n003.png\n");
    fails(1, "relightd compare new/100%/000.png new/100%/001.png --min-psnr 50", "below");
    cr_assert_str_eq(succeeds("ffprobe -v error -count_frames -show_entries stream=nb_read_frames "
                              "-of csv=p=0 turn.png"),
                     "4\n");
}

Test(render, the_parts_of_a_sweep_make_up_its_files)
{
    write_scene_folder("garden");
    succeeds("in_parts() {\n"
             "    " RENDER "garden \"${@:2}\" -o \"whole/$1\"\n"
             "    for k in 0 1 2; do " RENDER "garden \"${@:2}\" --part $k/3 -o \"$k/$1\"; done\n"
             "}\n"
             "in_parts %d.png keys='[{\"yaw\": 0}, {\"yaw\": 1}]' frames=5\n"
             "in_parts {name}.npz camera=all layers=captured,depth\n"
             "mkdir parts; cp [012]/* parts; diff -r whole parts");
    cr_assert_str_eq(succeeds("echo [012]/*"),
                     "0/0.png 1/1.png 1/2.png 1/front.npz 2/3.png 2/4.png 2/side.npz\n");
}

Test(render, a_part_is_refused_where_the_parts_would_not_make_a_whole)
{
    write_scene_folder("garden");
    static const char *const wrong[] = {"2/2", "-1/2", "/2", "0/", "0", "0/2x", "0/4294967297"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        fails(2, scratch_text(RENDER "frames=4 --part %s -o %%d.png", wrong[i]), "is not K/N");
    fails(2, RENDER "--part 0/2 -o %d.png", "needs a sweep");
    fails(2, RENDER "frames=4 frame=1 --part 0/2 -o %d.png", "needs a sweep");
    fails(2, RENDER "frames=4 --part 0/2 -o turn.npz", "a file for each frame");
    fails(2, RENDER "garden camera=0 frames=2 --part 0/2 -o {name}.png", "several frames");
}

Test(render, frames_left_by_a_longer_sweep_are_pointed_out)
{
    struct outcome outcome = shell("touch 2.png; " RENDER "yaw=0..1 frames=2 -o %d.png");
    cr_assert_eq(outcome.status, 0);
    assert_holds(outcome.err, "2.png is from an earlier run");
}

Test(render, a_path_may_hold_an_equals_sign)
{
    write_scene_folder("lr=0.01");
    assert_holds(succeeds(RENDER "lr=0.01 -o a.png; relightd info a.png"), "scene=lr%3D0.01");
}

Test(render, cameras_can_come_from_any_file)
{
    write_scene_folder("garden");
    succeeds(RENDER "garden camera=1 -o own.png; mv garden/cameras.json moved.json\n" RENDER
                    "garden --cameras moved.json camera=1 -o moved.png\n"
                    "relightd compare own.png moved.png --min-psnr inf");
    fails(2, RENDER "garden camera=1 -o a.png", "--cameras PATH");
}

Test(render, a_bad_request_is_refused_before_a_device_is_sought)
{
    setenv("VK_ICD_FILENAMES", "/none", 1);
    fails(2, RENDER, "-o FILE");
    fails(2, RENDER "roughness=2 -o a.png", "roughness");
    fails(2, RENDER "yaw=0..1 -o a.png", "frames");
    fails(2, RENDER "background=transparent -o a.jpg", "transparent");
    fails(2, RENDER "format=jpeg -o a.png", "format=jpeg does not suit");
    fails(2, RENDER "yaw=0..1 frames=9 -o a.mp4", "ffmpeg");
    fails(2, RENDER "yaw=0..1 frames=9 -o a.jpg", "%04d");
    fails(2, RENDER "yaw=0..1 frames=3601 -o a.png", "%04d");
    fails(2, RENDER "-o .", "is a folder");
    fails(2, RENDER "keys=path.json -o a.png", "keys=@path.json");
    fails(2, RENDER "--query 'yaw=1&yaw=2' -o a.png", "yaw is given more than once");
    fails(2, "script -qec '" RENDER "-o -' /dev/null >&2", "is a terminal");
    cr_assert_str_eq(succeeds("ls"), "");
}

Test(render, a_missing_or_broken_scene_never_becomes_the_ellipsoid)
{
    succeeds("mkdir empty; echo ply >cut.ply");
    fails(1, RENDER "gone.ply -o a.png", "gone.ply");
    fails(1, RENDER "cut.ply -o a.png", "cut.ply");
    fails(1, RENDER "empty -o a.png", "no PATH holds a scene");
    succeeds("test ! -e a.png");
}

Test(render, a_map_is_named_by_its_id_or_by_its_path)
{
    succeeds(
        "mkdir maps; printf '#?RADIANCE\\nFORMAT=32-bit_rle_rgbe\\n\\n-Y 2 +X 4\\n' >maps/a.hdr\n"
        "printf '\\200%.0s' {1..32} >>maps/a.hdr\n" RENDER "maps/a.hdr env=a.hdr -o id.png\n" RENDER
        "env=$PWD/maps/a.hdr -o path.png; cmp id.png path.png\n" RENDER
        "maps/a.hdr env=maps/a.hdr -o both.png; cmp id.png both.png");
    assert_holds(succeeds("relightd info id.png"), "scene=ellipsoid");
    assert_holds(succeeds(RENDER "maps env=maps/a.hdr -o a.png; relightd info a.png"), "env=maps");
    fails(1, "mkdir empty; " RENDER "empty env=maps/a.hdr -o a.png", "no PATH holds a scene");
}

Test(render, a_built_in_scene_may_stand_for_a_path)
{
    succeeds(RENDER "materials shadows=false -o a.png; " RENDER
                    "scene=materials shadows=false -o b.png; cmp a.png b.png");
}

Test(render, the_command_line_wins_over_a_query)
{
    assert_holds(succeeds(RENDER "ellipsoid --query 'scene=alcove&width=9&yaw=1' -o a.png\n"
                                 "relightd info a.png | tr '&' '\\n' | sort | xargs"),
                 "height=32 scene=ellipsoid width=48 yaw=1");
}
