#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pictures.h"
#include "tests/support/reference.h"
#include "tests/support/reference/shading.h"
#include "tests/support/rig.h"

TestSuite(display, .init = rig_open, .fini = rig_close, .timeout = 300);

/* Wider and higher than a workgroup's tile, and a multiple of neither side. */
#define VIEW "width=67&height=45&distance=4&pitch=0&target=0,0,0&fov=0.7"
enum { WIDTH = 67, HEIGHT = 45, MIDDLE_X = 33, MIDDLE_Y = 22 };

static struct cloud ball(void)
{
    struct cloud cloud = cloud_sphere(1500);
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        struct splat *splat = &cloud.splats[i];
        splat_paint(splat, 0.8, 0.5, 0.2);
        splat->opacity = 1;
        splat->roughness = 0.3F;
        splat->metallic = 0.6F;
    }
    return cloud;
}

static struct rig_scene upload_ball(void)
{
    struct cloud cloud = ball();
    return rig_upload(&cloud);
}

static double middle(const struct rig_scene *scene, const char *query, unsigned channel)
{
    struct image image = rig_draw(scene, VIEW "&%s", query);
    return picture_at(&image, MIDDLE_X, MIDDLE_Y, channel);
}

Test(display, each_mode_gives_its_own_value_as_floats_and_as_levels)
{
    static const struct {
        const char *query;
        unsigned channels;
        double value, level;
    } cases[] = {
        {"mode=normals&yaw=90deg", 4, 1, 255},
        {"mode=normals&yaw=-90deg&shading=splat", 4, -1, 0},
        {"mode=base_color&base_color=800000", 4, 0.2159, 128},
        {"mode=captured", 4, 0.6038, 204},
        {"mode=alpha", 1, 1, 255},
        {"mode=roughness", 1, 0.3, 76.5},
        {"mode=roughness&roughness=0.8", 1, 0.8, 204},
        {"mode=metallic", 1, 0.6, 153},
        {"mode=shadow", 1, 1, 255},
        {"mode=shadow&azimuth=3", 1, 0, 0},
        {"mode=diffuse&base_color=ffffff&metallic=0&azimuth=0&elevation=0", 4, 0.96 * 3 / M_PI,
         184},
    };
    struct rig_scene scene = upload_ball();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct image floats = rig_draw(&scene, VIEW "&format=npy&%s", cases[i].query);
        cr_expect_eq(floats.channels, cases[i].channels, "%s", cases[i].query);
        cr_expect_float_eq(picture_at(&floats, MIDDLE_X, MIDDLE_Y, 0), cases[i].value, 0.01, "%s",
                           cases[i].query);
        cr_expect_eq(picture_at(&floats, WIDTH - 1, HEIGHT - 1, 0), 0, "%s", cases[i].query);
        double level = middle(&scene, cases[i].query, 0);
        cr_expect_float_eq(level, cases[i].level, cases[i].value < 0 ? 8 : 1, "%s: %g",
                           cases[i].query, level);
    }
}

Test(display, depth_is_the_distance_along_the_view_and_darkens_with_it)
{
    struct cloud cloud = ball();
    struct rig_scene scene = rig_upload(&cloud);
    struct frame frame = rig_frame(&scene, VIEW "&mode=depth&format=npy");
    struct image exact = reference_draw(&cloud, &frame);
    double radius = scene.info.radius, depth = middle(&scene, "mode=depth&format=npy", 0);
    /* That is 3.0102, since a little of the far side shows through. */
    cr_expect_float_eq(depth, picture_at(&exact, MIDDLE_X, MIDDLE_Y, 0), 0.002, "%g", depth);
    cr_expect_float_eq(middle(&scene, "mode=depth", 0), 255 / (1 + (radius - 1) / radius), 2);
}

Test(display, diffuse_and_specular_add_up_to_combined)
{
    struct rig_scene scene = upload_ball();
    double diffuse = middle(&scene, "format=npy&mode=diffuse", 0);
    double specular = middle(&scene, "format=npy&mode=specular", 0);
    cr_expect(diffuse > 0.01 && specular > 0.001);
    cr_expect_float_eq(middle(&scene, "format=npy&mode=combined", 0), diffuse + specular, 1e-6);
}

Test(display, a_colour_comes_out_exactly_and_equals_the_transparent_picture_laid_over_it)
{
    static const char *const queries[] = {"mode=combined", "shading=splat&tonemap=aces&exposure=2",
                                          "mode=captured", "mode=normals&samples=2",
                                          "mode=depth",    "ground=true&elevation=1.2"};
    static const double backdrop[3] = {0xff, 0x80, 0x01};
    struct rig_scene scene = upload_ball();
    for (size_t q = 0; q < COUNT_OF(queries); q++) {
        struct image over = rig_draw(&scene, VIEW "&background=ff8001&%s", queries[q]);
        struct image clear =
            rig_draw(&scene, VIEW "&background=transparent&bits=16&%s", queries[q]);
        cr_assert(over.channels == 3 && clear.channels == 4);
        unsigned partial = 0;
        for (uint32_t i = 0; i < 3 * WIDTH * HEIGHT; i++) {
            uint32_t c = i % 3, x = i / 3 % WIDTH, y = i / 3 / WIDTH;
            double alpha = picture_at(&clear, x, y, 3) / 65535;
            double expected = alpha * picture_at(&clear, x, y, c) / 257 + (1 - alpha) * backdrop[c];
            cr_assert_float_eq(picture_at(&over, x, y, c), expected, 0.52, "%s", queries[q]);
            partial += alpha > 0.1 && alpha < 0.9;
        }
        cr_expect(partial > 100 && picture_at(&clear, 0, 0, 3) == 0, "%s", queries[q]);
    }
}

Test(display, slate_is_the_default_of_the_first_five_modes_and_takes_no_exposure)
{
    struct rig_scene scene = upload_ball();
    for (int mode = MODE_COMBINED; mode <= MODE_BASE_COLOR; mode++) {
        struct image image = rig_draw(&scene, VIEW "&mode=%d&exposure=3&bits=16", mode);
        double blue = mode <= MODE_SPECULAR ? 0.014 / 1.014 : 0.014;
        cr_expect_float_eq(picture_at(&image, 0, 0, 2), 65535 * reference_encode_srgb(blue), 1);
    }
    struct image floats = rig_draw(&scene, VIEW "&format=npy&background=slate");
    cr_expect_float_eq(picture_at(&floats, 0, 0, 2), 0.014, 1e-7);
    cr_expect_eq(picture_at(&floats, 0, 0, 3), 0);
}

/* The display value of a grey, in linear light. The white map is the source. */
static double curve_at(const struct rig_scene *scene, const char *curve, double grey)
{
    struct image image =
        rig_draw(scene,
                 "width=1&height=1&target=0,9,0&distance=1&bits=16&env=white&background=env"
                 "&tonemap=%s&exposure=%.9g",
                 curve, log2(grey));
    cr_expect_float_eq(picture_at(&image, 0, 0, 0), picture_at(&image, 0, 0, 2), 100, "%s", curve);
    return reference_decode_srgb(picture_at(&image, 0, 0, 1) / 65535);
}

Test(display, every_tone_curve_keeps_greys_grey_rises_and_has_its_own_middle_grey)
{
    static const struct {
        const char *name;
        double middle_grey;
    } curves[] = {{"reinhard", 0.18 / 1.18},
                  {"neutral", 0.14},
                  {"agx", 0.2145},
                  {"aces", 0.1056},
                  {"none", 0.18}};
    struct rig_scene scene = upload_ball();
    scene.env = rig_builtin_env("white");
    for (size_t i = 0; i < COUNT_OF(curves); i++) {
        cr_expect_float_eq(curve_at(&scene, curves[i].name, 0.18), curves[i].middle_grey, 0.001,
                           "%s", curves[i].name);
        double last = curve_at(&scene, curves[i].name, 0x1p-16);
        cr_expect_lt(last, 1e-4, "%s", curves[i].name);
        for (int stop = -15; stop <= 16; stop++) {
            double value = curve_at(&scene, curves[i].name, ldexp(1, stop));
            cr_expect_geq(value, last, "%s at %d stops", curves[i].name, stop);
            last = value;
        }
        cr_expect_gt(last, 0.99, "%s", curves[i].name);
    }
}

Test(display, a_stop_of_exposure_doubles_the_light_of_lit_pictures_only)
{
    struct rig_scene scene = upload_ball();
    struct image exposed = rig_draw(&scene, VIEW "&exposure=1"),
                 brighter = rig_draw(&scene, VIEW "&intensity=6");
    cr_expect(pictures_are_equal(&exposed, &brighter));
    cr_expect_eq(middle(&scene, "format=npy&exposure=2&tonemap=aces", 0),
                 middle(&scene, "format=npy", 0));
    cr_expect_eq(middle(&scene, "mode=captured&exposure=2&tonemap=aces", 0), 204);
}

Test(display, samples_average_a_larger_frame)
{
    static const char *const modes[] = {"combined", "alpha", "specular&shading=splat"};
    struct rig_scene scene = upload_ball();
    for (size_t m = 0; m < COUNT_OF(modes); m++) {
        uint32_t side = 2 + m;
        struct image small =
            rig_draw(&scene, "width=21&height=13&format=npy&samples=%u&mode=%s", side, modes[m]);
        struct image large = rig_draw(&scene, "width=%u&height=%u&format=npy&mode=%s", 21 * side,
                                      13 * side, modes[m]);
        cr_assert_not(picture_is_flat(&small));
        for (uint32_t i = 0; i < 21 * 13; i++) {
            double mean = 0;
            for (uint32_t k = 0; k < side * side; k++)
                mean += picture_at(&large, i % 21 * side + k % side, i / 21 * side + k / side, 0) /
                        (side * side);
            cr_assert_float_eq(picture_at(&small, i % 21, i / 21, 0), mean, 1e-4 + 1e-3 * mean,
                               "%s", modes[m]);
        }
    }
}

Test(display, a_scene_of_linear_colours_is_encoded_once)
{
    struct cloud cloud = ball();
    cloud.header.linear_color = true;
    struct rig_scene scene = rig_upload(&cloud);
    cr_expect_float_eq(middle(&scene, "mode=captured", 1), 255 * reference_encode_srgb(0.5), 1);
    cr_expect_float_eq(middle(&scene, "mode=captured&format=npy", 1), 0.5, 0.002);
}

Test(display, a_spot_is_a_point_light_inside_its_cone_and_dark_outside)
{
    struct rig_scene scene = upload_ball();
    const char *query =
        VIEW "&format=npy&mode=diffuse&lights=[{\"position\":[0,0,3],\"intensity\":8,\"type\":";
    struct image point = rig_draw(&scene, "%s\"point\"}]", query);
    struct image spot = rig_draw(
        &scene, "%s\"spot\",\"direction\":[0,0,-1],\"inner_angle\":0.1,\"outer_angle\":0.2}]",
        query);
    double facing = middle(&scene, "format=npy&mode=diffuse&azimuth=0&elevation=0&intensity=2", 0);
    cr_expect_float_eq(picture_at(&point, MIDDLE_X, MIDDLE_Y, 0), facing, 0.01 * facing);
    cr_expect_float_eq(picture_at(&spot, MIDDLE_X, MIDDLE_Y, 0), facing, 0.01 * facing);
    double edge = picture_at(&spot, MIDDLE_X + 6, MIDDLE_Y, 0) /
                  picture_at(&point, MIDDLE_X + 6, MIDDLE_Y, 0);
    cr_expect(edge > 0.1 && edge < 0.9, "%g", edge);
    cr_expect(picture_at(&spot, MIDDLE_X + 11, MIDDLE_Y, 0) == 0 &&
              picture_at(&point, MIDDLE_X + 11, MIDDLE_Y, 0) > 0);
}
