#include "tests/cli/shell.h"

TestSuite(eval, .init = write_garden, .timeout = CLI_TEST_SECONDS);

Test(eval, scores_each_camera_at_its_photographs_size_as_scikit_image_would)
{
    python_succeeds(
        "from skimage.metrics import structural_similarity, peak_signal_noise_ratio\n"
        "run('relightd render garden camera=all width=48 background=transparent -o "
        "photos/{name}.png')\n"
        "run('cd photos; rm side.png; relightd render ../garden camera=1 width=32 quality=9 -o "
        "side.JPG')\n"
        "eval = 'relightd eval garden --photos photos scale=1.05 background=204060 '\n"
        "found = json.loads(run(eval + '-o out/{name}.png'))\n"
        "assert [view['name'] for view in found['views']] == ['front', 'side']\n"
        "for view, file in zip(found['views'], ['front.png', 'side.JPG']):\n"
        "    photo = Image.open('photos/' + file).convert('RGBA')\n"
        "    x = np.array(Image.alpha_composite(Image.new('RGBA', photo.size, '#204060'), "
        "photo))[..., :3]\n"
        "    y = np.array(Image.open('out/%s.png' % view['name']))\n"
        "    ssim = structural_similarity(x, y, channel_axis=2, gaussian_weights=True,\n"
        "                                 use_sample_covariance=False, data_range=255)\n"
        "    assert abs(view['ssim'] - ssim) < 1e-4, (view, ssim)\n"
        "    assert abs(view['psnr'] - peak_signal_noise_ratio(x, y)) < 0.01, view\n"
        "for score in 'psnr', 'ssim':\n"
        "    assert abs(found[score] - np.mean([view[score] for view in found['views']])) < 1e-4\n"
        "run('relightd render garden camera=1 width=32 scale=1.05 background=204060 -o "
        "single.png')\n"
        "run('relightd compare single.png out/side.png --min-psnr inf')\n");
}

Test(eval, holds_out_by_name_and_needs_only_those_photographs)
{
    succeeds("sed -i s/front/top/ garden/cameras.json;"
             "relightd render garden camera=1 -o 'photos/{name}.png'");
    succeeds("relightd eval garden --photos photos --every 2 |"
             "jq -e '.views == [{name: \"side\", camera: 1, psnr: null, ssim: 1}]'");
    fails(1, "relightd eval garden --photos photos", "camera 0, \"top\" (1 of 2 are missing)");
}

Test(eval, takes_the_captured_light_as_render_does)
{
    succeeds("touch captured; relightd render garden camera=all env=captured background=000000 -o "
             "'photos/{name}.png'");
    succeeds("relightd eval garden --photos photos env=captured | jq -e '.ssim == 1'");
}

Test(eval, refuses_what_would_give_a_wrong_score_or_lose_a_photograph)
{
    succeeds("relightd render garden camera=all -o 'photos/{name}.png'");
    fails(2, "relightd eval garden --photos photos -o 'photos/{name}.png'",
          "among the photographs");
    fails(2, "relightd eval garden --photos photos width=9", "leave out width");
    fails(2, "relightd eval garden", "--photos");
    fails(1, "relightd eval ellipsoid --photos photos", "no cameras");
    fails(1, RENDER "-o photos/side.png; relightd eval garden --photos photos",
          "photos/side.png: 48x32 is not the shape");
}

Test(eval, names_stay_apart_and_inside_the_folder)
{
    cr_assert_str_eq(succeeds("sed -i 's|front|../a/x.jpg|; s|side|b/x.jpg|' garden/cameras.json;"
                              "relightd render garden camera=all -o 'out/{name}.png'; ls out"),
                     "a_x.png\nb_x.png\n");
    fails(2, RENDER "garden -o '{name}.png'", "needs a camera");
    fails(2, RENDER "garden camera=0 exposure=0..1 frames=2 -o '{name}.png'", "several frames");
}
