#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/reference.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"
#include "tests/support/shapes.h"

#define SMALL "width=64&height=48&"
#define FLOATS SMALL "format=npy&"

TestSuite(ellipsoid, .init = rig_open, .fini = rig_close, .timeout = 300);

/* Pixel (128, 96) at 256x192, as pajama-studio/4dgaussian publishes it for this model. */
static const struct {
    const char *query;
    int rgb[3];
} published[] = {
    {"", {145, 88, 58}},
    {"azimuth=1", {126, 72, 43}},
    {"intensity=0", {0, 0, 0}},
    {"mode=diffuse", {143, 84, 49}},
    {"mode=diffuse&metallic=1", {0, 0, 0}},
    {"mode=specular", {29, 29, 29}},
    {"mode=base_color&intensity=0&azimuth=2", {195, 104, 60}},
    {"mode=specular&roughness=0.9", {28, 28, 28}},
    {"mode=base_color", {195, 104, 60}},
    {"time=0.25", {146, 90, 60}},
    {"time=0.25&wrong_normals=true", {145, 88, 57}},
    {"yaw=0.8", {99, 54, 31}},
    {"mode=normals", {187, 194, 254}},
};

Test(ellipsoid, renderer_and_reference_give_the_published_pixels)
{
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct cloud cloud = cloud_ellipsoid();
    for (size_t i = 0; i < COUNT_OF(published); i++) {
        const char *query = scratch_text("width=256&height=192&%s", published[i].query);
        struct frame frame = rig_frame(&scene, "%s", query);
        struct image images[] = {rig_draw(&scene, "%s", query), reference_draw(&cloud, &frame)};
        for (size_t source = 0; source < COUNT_OF(images); source++)
            for (unsigned channel = 0; channel < 3; channel++) {
                double level = picture_at(&images[source], 128, 96, channel);
                cr_expect_leq(fabs(level - published[i].rgb[channel]), 1, "%s: %s has %g, not %d",
                              query, source ? "reference" : "renderer", level,
                              published[i].rgb[channel]);
            }
    }
}

Test(ellipsoid, matches_the_reference_for_random_parameters_and_odd_sizes)
{
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct cloud cloud = cloud_ellipsoid();
    static const struct {
        const char *name;
        double least, most;
    } ranges[] = {
        {"azimuth", -2, 2}, {"elevation", -1.5, 1.5}, {"intensity", 0.5, 12}, {"yaw", -6, 6},
        {"time", 0, 1},     {"roughness", 0.12, 1},   {"metallic", 0, 1},
    };
    uint64_t random = 1;
    for (int i = 0; i < 30; i++) {
        const char *query = scratch_text("mode=%d&wrong_normals=%d", i % 5, i % 3 == 0);
        query = scratch_text("%s&width=%d", query, 31 + 2 * random_below(&random, 120));
        query = scratch_text("%s&height=%d", query, 31 + 2 * random_below(&random, 80));
        for (size_t r = 0; r < COUNT_OF(ranges); r++)
            query = scratch_text("%s&%s=%.3f", query, ranges[r].name,
                                 random_between(&random, ranges[r].least, ranges[r].most));
        rig_expect_reference(&scene, &cloud, 50, query);
    }
    rig_expect_reference(&scene, &cloud, 50, "width=1&height=1");
    rig_expect_reference(&scene, &cloud, 50, "width=1&height=301");
    rig_expect_reference(&scene, &cloud, 50, "width=2049&height=3");
}

/* The mean angle between the drawn normals and those of the surface that time=0.25 makes: an
 * ellipsoid with half-axes 0.65, 1.15 and 1.4 along X, Y and Z. */
static double mean_normal_error(const struct rig_scene *scene, const char *query)
{
    struct frame frame = rig_frame(scene, "%s", query);
    struct image normals = rig_draw(scene, "%s", query);
    struct m3 to_sphere = m3_diagonal((struct v3){1 / 0.65, 1 / 1.15, 1 / 1.4});
    struct v3 eye = m3_apply(to_sphere, v3_load(frame.camera.eye));
    double sum = 0;
    int count = 0;
    for (uint32_t y = 0; y < normals.height; y++)
        for (uint32_t x = 0; x < normals.width; x++) {
            struct v3 ray = v3_unit(m3_apply(to_sphere, camera_ray(&frame, x + 0.5, y + 0.5)));
            struct v3 closest = v3_sub(eye, v3_scale(ray, v3_dot(eye, ray)));
            if (v3_length(closest) > 0.9)
                continue;
            struct v3 hit = v3_sub(closest, v3_scale(ray, sqrt(1 - v3_dot(closest, closest))));
            struct v3 drawn = picture_normal_at(&normals, x, y);
            sum += acos(fmin(v3_dot(drawn, v3_unit(m3_apply(to_sphere, hit))), 1));
            count++;
        }
    cr_assert_gt(count, 1000);
    return sum / count;
}

Test(ellipsoid, deformed_normals_stay_perpendicular_unless_they_are_wrong)
{
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    const char *query = "width=128&height=96&format=npy&mode=normals&time=0.25&yaw=0.8";
    /* The nearest of the overlapping surfels wins, which tilts a normal by about their radius. */
    double right = mean_normal_error(&scene, query);
    double wrong = mean_normal_error(&scene, scratch_text("%s&wrong_normals=1", query));
    cr_expect_lt(right, 0.1, "%g radians", right);
    cr_expect_gt(wrong, 0.4, "%g radians", wrong);
}

static double brightest(const struct image *image)
{
    double most = 0;
    for (uint32_t i = 0; i < image->width * image->height; i++)
        for (unsigned channel = 0; channel < 3; channel++)
            most = fmax(most, picture_at(image, i % image->width, i / image->width, channel));
    return most;
}

Test(ellipsoid, metal_has_no_diffuse_term)
{
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct image diffuse = rig_draw(&scene, FLOATS "metallic=1&mode=diffuse");
    struct image specular = rig_draw(&scene, FLOATS "metallic=1&mode=specular");
    cr_expect_eq(brightest(&diffuse), 0);
    cr_expect_gt(brightest(&specular), 0.1);
}

Test(ellipsoid, radiance_is_linear_in_intensity_and_the_sum_of_its_terms)
{
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct image diffuse = rig_draw(&scene, FLOATS "intensity=2&mode=diffuse");
    struct image specular = rig_draw(&scene, FLOATS "intensity=2&mode=specular");
    struct image both = rig_draw(&scene, FLOATS "intensity=7");
    cr_assert_gt(brightest(&both), 1);
    for (uint32_t y = 0; y < both.height; y++)
        for (uint32_t x = 0; x < both.width; x++) {
            double sum = 3.5 * (picture_at(&diffuse, x, y, 0) + picture_at(&specular, x, y, 0));
            cr_assert_float_eq(picture_at(&both, x, y, 0), sum, 2e-3 * sum + 1e-6);
        }
}

Test(ellipsoid, base_colour_does_not_depend_on_the_light)
{
    struct rig_scene scene = rig_builtin(SCENE_ELLIPSOID);
    struct image plain = rig_draw(&scene, SMALL "mode=base_color");
    struct image relit = rig_draw(
        &scene, SMALL "mode=base_color&azimuth=2&elevation=-1&intensity=11&light_color=00ff00");
    cr_expect(pictures_are_equal(&plain, &relit) && !picture_is_flat(&plain));
}
