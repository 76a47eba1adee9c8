#include "renderer/image/png_read.h"
#include "tests/cli/shell.h"

/* b.png is a.png with one of its 300 samples 30 levels up: a mean square of 3, or 43.36 dB. */
static void write_pictures(void)
{
    succeeds("/usr/bin/python3 -c \"from PIL import Image\n"
             "image = Image.new('RGB', (10, 10), (50, 50, 50)); image.save('a.png')\n"
             "image.putpixel((7, 2), (50, 80, 50)); image.save('b.png')\n"
             "image.resize((10, 9)).save('short.png')\"");
}

TestSuite(compare, .init = write_pictures, .timeout = CLI_TEST_SECONDS);

Test(compare, prints_the_psnr_and_the_largest_difference)
{
    cr_assert_str_eq(succeeds("relightd compare a.png b.png"),
                     "PSNR 43.36 dB, largest difference 30 at 7,2; 1 of 100 pixels differ\n");
    cr_assert_str_eq(succeeds("relightd compare a.png a.png --min-psnr inf"),
                     "PSNR inf dB, largest difference 0\n");
}

Test(compare, fails_below_the_minimum_and_still_shows_where)
{
    succeeds("relightd compare a.png b.png --min-psnr 43.3");
    fails(1, "relightd compare a.png b.png --min-psnr 43.4 --diff diff.png", "43.4 dB");
    struct image diff;
    struct error err;
    cr_assert(png_decode_file(scratch_path("diff.png"), &diff, NULL, &err), "%s", err.message);
    for (size_t i = 0; i < 100; i++)
        cr_expect_eq(diff.data.data[4 * i] != diff.data.data[4 * i + 2], i == 27, "pixel %zu", i);
    bytes_free(&diff.data);
}

Test(compare, pictures_that_cannot_be_compared_are_a_failure)
{
    fails(1, "relightd compare a.png short.png", "10x10 and 10x9");
    fails(1, "relightd compare a.png gone.png", "gone.png");
    fails(1, "head -c 50 a.png >cut.png; relightd compare cut.png a.png", "cut.png");
}

Test(compare, agrees_with_scikit_image_on_jpeg_and_on_alpha_over_a_background)
{
    python_succeeds(
        "from skimage.metrics import structural_similarity, peak_signal_noise_ratio\n"
        "random = np.random.default_rng(1)\n"
        "a = Image.fromarray(random.integers(0, 256, (6, 9, 4), np.uint8)).resize((83, 47))\n"
        "a.save('a.png')\n"
        "flat = Image.alpha_composite(Image.new('RGBA', a.size, '#ff8000'), a).convert('RGB')\n"
        "for kind, options in [('RGB', {}), ('RGB', {'progressive': True}), ('L', {})]:\n"
        "    flat.convert(kind).save('b.jpg', quality=20, **options)\n"
        "    x, y = np.array(flat), np.array(Image.open('b.jpg').convert('RGB'))\n"
        "    ssim = structural_similarity(x, y, channel_axis=2, gaussian_weights=True,\n"
        "                                 use_sample_covariance=False, data_range=255)\n"
        "    words = run('relightd compare a.png b.jpg --background ff8000').split()\n"
        "    assert ssim < 0.97 and abs(float(words[-1]) - ssim) < 2e-4, (words, ssim)\n"
        "    assert abs(float(words[1]) - peak_signal_noise_ratio(x, y)) < 0.01, words\n");
    fails(1, "head -c -40 b.jpg >cut.jpg; relightd compare cut.jpg b.jpg", "cut.jpg");
    fails(2, "relightd compare a.png a.png --background white", "RRGGBB");
}
