#include "tests/cli/shell.h"

TestSuite(objects, .timeout = CLI_TEST_SECONDS);

Test(objects, paths_may_share_a_name_and_a_png_of_the_most_objects_is_made_again)
{
    write_scene_folder("room");
    write_scene_folder("a/run");
    write_scene_folder("b, \"c\"/run");
    succeeds("jq -n '[range(64) | {scene: ([\"a/run\", \"b, \\\"c\\\"/run\", "
             "\"./a/run/point_cloud.ply\", \"room\"][. % 4]), position: [. / 7, 0, 1 / 3], "
             "yaw: (. / 11), scale: (1 / 3)}]' >objects.json\n" RENDER
             "room objects=@objects.json -o first.png\n"
             "relightd render room --query \"$(relightd info first.png)\" -o again.png\n"
             "cmp first.png again.png");
}

Test(objects, a_path_does_not_become_the_main_scene)
{
    write_scene_folder("pot");
    assert_holds(succeeds(RENDER "'objects=[{\"scene\": \"pot\"}]' -o a.png; relightd info a.png"),
                 "scene=ellipsoid");
}

Test(objects, a_missing_one_is_named_and_an_input_is_never_overwritten)
{
    write_scene_folder("room");
    fails(1, RENDER "room 'objects=[{\"scene\": \"room\"}, {\"scene\": \"pot.ply\"}]' -o a.png",
          "objects[1]: there is no scene \"pot.ply\"");
    fails(2,
          "cp room/point_cloud.ply pot.png\n" RENDER
          "room 'objects=[{\"scene\": \"pot.png\"}]' -o pot.png",
          "is an input");
}
