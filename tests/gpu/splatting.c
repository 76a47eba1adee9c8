#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"

#define VIEW "mode=captured&width=131&height=97&"
#define LEAST_PSNR 55

TestSuite(splatting, .init = rig_open, .fini = rig_close, .timeout = 300);

static void expect_each(const struct cloud *cloud, const char *const *queries)
{
    struct rig_scene scene = rig_upload(cloud);
    for (; *queries; queries++)
        rig_expect_reference(&scene, cloud, LEAST_PSNR, scratch_text(VIEW "%s", *queries));
}

#define EXPECT_EACH(cloud, ...) expect_each(cloud, (const char *const[]){__VA_ARGS__, NULL})

static struct cloud colourful(uint64_t seed)
{
    struct cloud cloud = cloud_random(1500, 0.15, seed);
    cloud.header.sh_degree = SH_DEGREE_LIMIT;
    return cloud;
}

Test(splatting, harmonics_of_every_degree)
{
    struct cloud cloud = colourful(1);
    for (unsigned degree = 0; degree <= SH_DEGREE_LIMIT; degree++) {
        cloud.header.sh_degree = degree;
        EXPECT_EACH(&cloud, "yaw=0.4", "yaw=-2.5&pitch=-0.9");
    }
}

Test(splatting, poses_and_intrinsics)
{
    struct cloud cloud = colourful(2);
    EXPECT_EACH(&cloud, "pose=1,0,0,0.2,0,1,0,-0.1,0,0,1,-3",
                "pose=0,0,1,3,0,1,0,0,-1,0,0,0&axes=opengl", "fx=90&fy=170",
                "fx=150&cx=20.25&cy=80", "fov=1deg&distance=150", "up=1,2,-3",
                "pose=-1,0,0,0,0,1,0,0,0,0,1,-3");
}

Test(splatting, the_eye_among_the_splats)
{
    struct cloud cloud = colourful(3);
    EXPECT_EACH(&cloud, "distance=0.5", "distance=0.5&near=0.4", "distance=0.2&fov=150deg&near=0.1",
                "distance=1&fov=10deg&near=0.2", "distance=0.7&cx=-30&near=0.2");
}

Test(splatting, crop_keeps_the_splats_whose_centres_are_inside)
{
    struct cloud cloud = colourful(4);
    EXPECT_EACH(&cloud, "crop=-0.5,-2,-0.2,0.7,0.3,2", "crop=0,0,0,1,1,1&time=0.2&scale=1.5");
    struct rig_scene scene = rig_upload(&cloud);
    struct image nothing = rig_draw(&scene, VIEW "crop=5,5,5,6,6,6&background=102030");
    cr_expect(picture_is_flat(&nothing));
    cr_expect_eq(picture_at(&nothing, 0, 0, 2), 0x30);
}

Test(splatting, scale_and_time_carry_the_harmonics_along)
{
    struct cloud cloud = colourful(5);
    EXPECT_EACH(&cloud, "scale=0.5", "scale=2,0.3,1", "time=0.3", "time=0.6&up=x&scale=1,1,0.2");
}

Test(splatting, antialiasing_compensates_opacity)
{
    struct cloud cloud = cloud_random(4000, 0.04, 6);
    EXPECT_EACH(&cloud, "antialias=0", "antialias=1");
    cloud.header.antialiased = true;
    cloud.header.antialias_variance = 0.1F;
    EXPECT_EACH(&cloud, "", "antialias=0");
}

Test(splatting, samples_and_backgrounds)
{
    struct cloud cloud = colourful(7);
    EXPECT_EACH(&cloud, "samples=2", "samples=3&background=ffffff",
                "samples=4&background=transparent", "background=transparent", "background=c08040",
                "format=npy");
}

Test(splatting, the_longest_strips)
{
    struct cloud cloud = colourful(8);
    struct rig_scene scene = rig_upload(&cloud);
    static const char *const queries[] = {"width=8192&height=1&fx=9000&samples=4",
                                          "width=2&height=8192&fy=9000&samples=3&distance=4"};
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        rig_expect_reference(&scene, &cloud, LEAST_PSNR, queries[i]);
}

Test(splatting, needles_and_specks)
{
    struct cloud cloud = cloud_random(300, 1, 9);
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        cloud.splats[i].scale[0] = i % 3 ? 3 : 0;
        cloud.splats[i].scale[1] = cloud.splats[i].scale[2] = 1e-6F;
    }
    EXPECT_EACH(&cloud, "distance=4", "distance=2&fov=5deg");
}

Test(splatting, surfels_are_met_by_each_ray)
{
    struct cloud cloud = cloud_random(400, 0.3, 10);
    cloud.header.surfels = true;
    for (uint32_t i = 0; i < cloud.header.count; i++)
        cloud.splats[i].scale[2] = 0;
    EXPECT_EACH(&cloud, "", "distance=2.8&fov=70deg&yaw=1", "distance=30",
                "scale=1,0.5,2&samples=2", "fx=150&cx=20.25&cy=80");
}

Test(splatting, the_ends_of_every_range_give_finite_pixels)
{
    static const char *const queries[] = {
        "scale=1e-300",
        "scale=1e6,1e-30,1",
        "scale=1e6&near=1e-300",
        "distance=1e-300&near=1e-300",
        "distance=1e15",
        "near=1e15",
        "fov=0.001",
        "fov=3.13",
        "fx=1e-300",
        "fx=1e9&fy=1e-9",
        "cx=1e9&cy=-1e9",
        "target=1e15,-1e15,1e15",
        "shadow_range=1e15",
        "shadow_range=1e-300",
        "elevation=1.57&pitch=-1.57",
        "crop=0,0,0,0,0,0",
        "lights=[{\"type\":\"point\",\"position\":[0,0,0],\"intensity\":1e12}]",
        "lights=[{\"type\":\"spot\",\"position\":[0,0,3],\"target\":[0,0,0],\"outer_angle\":1e-9}]",
    };
    static const char *const looks[] = {"mode=captured", "shadows=1&ground=1", "shading=splat",
                                        "mode=depth"};
    struct cloud cloud = cloud_random(300, 0.2, 11);
    cloud.header.has_normals = true;
    struct rig_scene scene = rig_upload(&cloud);
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        for (size_t j = 0; j < COUNT_OF(looks); j++) {
            struct image image =
                rig_draw(&scene, "width=33&height=17&format=npy&%s&%s", queries[i], looks[j]);
            double sum = 0;
            for (size_t k = 0; k < image.data.size / sizeof(float); k++)
                sum += ((const float *)image.data.data)[k];
            cr_expect(isfinite(sum), "%s&%s", queries[i], looks[j]);
        }
}

Test(splatting, a_slanted_surfel_has_a_depth_for_each_pixel)
{
    struct cloud cloud = cloud_blank(1);
    cloud.header.surfels = cloud.header.has_normals = true;
    splat_place(&cloud.splats[0], (struct v3){0}, 1);
    cloud.splats[0].scale[2] = 0;
    struct rig_scene scene = rig_upload(&cloud);
    struct image depth = rig_draw(
        &scene, "mode=depth&format=npy&width=41&height=41&fx=100&distance=6&pitch=0&yaw=45deg");
    for (uint32_t x = 0; x < 41; x += 5) {
        double slope = (x - 20.0) / 100;
        cr_expect_float_eq(picture_at(&depth, x, 20, 0), 6 / (1 + slope), 1e-3, "column %u", x);
    }
}
