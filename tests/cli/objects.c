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

Test(objects, one_has_the_up_and_crop_of_its_own_view_and_not_the_main_scenes_cameras)
{
    write_scene_folder("room");
    write_scene_folder("viewed");
    write_scene_folder("bare");
    python_succeeds(
        "import json, os\n"
        "os.remove('bare/cameras.json')\n"
        "def draw(placed, more=''):\n"
        "    json.dump([dict(placed, position=[1.5, 0, 0])], open('o.json', 'w'))\n"
        "    run(f'" RENDER "room objects=@o.json camera=0 {more} -o a.npy')\n"
        "    return np.load('a.npy')\n"
        "def view(scene, **members):\n"
        "    json.dump(members, open(scene + '/view.json', 'w'))\n"
        "box = [-2, -2, -2, 0, 2, 2]\n"
        "whole, cut = draw({'scene': 'viewed'}), draw({'scene': 'viewed', 'crop': box})\n"
        "view('viewed', crop=box, exposure=3, objects=[{'scene': 'gone'}])\n"
        "assert (draw({'scene': 'viewed'}) == cut).all() and (cut != whole).any()\n"
        "view('viewed', up='x')\n"
        "assert (draw({'scene': 'viewed'}) != whole).any()\n"
        "cameras = json.load(open('room/cameras.json'))\n"
        "for camera in cameras:\n"
        "    camera['rotation'] = np.roll(camera['rotation'], 1, 0).tolist()\n"
        "    camera['position'] = np.roll(camera['position'], 1).tolist()\n"
        "json.dump(cameras, open('room/cameras.json', 'w'))\n"
        "given = draw({'scene': 'bare'}, '--cameras room/cameras.json')\n"
        "assert (given == draw({'scene': 'bare'})).all()\n");
}

Test(objects, each_key_of_a_batch_draws_its_own_and_eval_draws_them_too)
{
    write_scene_folder("room");
    write_scene_folder("pot");
    python_succeeds("import json\n"
                    "pot = {'scene': 'pot', 'position': [1.5, 0, 0]}\n"
                    "lists = [[pot, {'scene': 'ellipsoid'}], [], [{'scene': 'ellipsoid'}, pot]]\n"
                    "json.dump([{'objects': each} for each in lists], open('keys.json', 'w'))\n"
                    "run('" RENDER "room keys=@keys.json layers=captured,object -o all.npz')\n"
                    "for i, each in enumerate(lists):\n"
                    "    json.dump(each, open('o.json', 'w'))\n"
                    "    run('" RENDER "room objects=@o.json layers=captured,object -o one.npz')\n"
                    "    for name, array in np.load('one.npz').items():\n"
                    "        assert (np.load('all.npz')[name][i] == array).all(), (i, name)\n"
                    "assert np.load('all.npz')['object'].max(axis=(1, 2)).tolist() == [3, 1, 3]\n");
    succeeds("relightd render room objects=@o.json camera=all -o 'photos/{name}.png'\n"
             "relightd eval room objects=@o.json --photos photos | jq -e '.psnr == null'\n"
             "relightd eval room --photos photos | jq -e '.psnr != null and .psnr < 30'");
}

Test(objects, render_and_eval_tell_of_one_too_far_off_to_cast)
{
    write_scene_folder("room");
    succeeds("echo '[{\"scene\": \"room\", \"position\": [1000, 0, 0]}]' >o.json\n"
             "staged='room objects=@o.json mode=shadow'\n"
             "relightd render $staged camera=all -o 'photos/{name}.png' 2>said\n"
             "grep -F 'objects[0] casts no shadow' said\n"
             "relightd eval $staged --photos photos 2>said\n"
             "grep -F 'objects[0] casts no shadow' said");
}
