#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"

#define POINT "{\"type\":\"point\",\"position\":[1,1.5,2],\"color\":\"ffd0a0\",\"intensity\":%g}"
#define SPOT                                                                                       \
    "{\"type\":\"spot\",\"position\":[-1,0.5,3],\"target\":[0,0,0.5],\"outer_angle\":0.25,"        \
    "\"inner_angle\":0.1,\"intensity\":%g}"
#define DIRECTIONAL "{\"type\":\"directional\",\"direction\":[2,-1,1],\"intensity\":%g}"

static const char *const shadings[] = {"splat", "pixel"};

TestSuite(lights, .init = rig_open, .fini = rig_close, .timeout = 300);

/* A sphere whose material changes from splat to splat. */
static struct cloud mottled_sphere(void)
{
    struct cloud cloud = cloud_sphere(1500);
    struct cloud paints = cloud_random(cloud.header.count, 1, 2);
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        memcpy(cloud.splats[i].base_color, paints.splats[i].base_color, sizeof(float[3]));
        cloud.splats[i].roughness = paints.splats[i].roughness;
        cloud.splats[i].metallic = paints.splats[i].metallic;
    }
    return cloud;
}

static void expect_in_both_shadings(const struct rig_scene *scene, const struct cloud *cloud,
                                    const char *query)
{
    for (size_t i = 0; i < COUNT_OF(shadings); i++)
        rig_expect_reference(scene, cloud, 45,
                             scratch_text("width=101&height=77&shading=%s&%s", shadings[i], query));
}

Test(lights, every_kind_matches_the_reference)
{
    struct cloud cloud = mottled_sphere();
    struct rig_scene scene = rig_upload(&cloud);
    const char *const queries[] = {
        "",
        "azimuth=1.2&elevation=-0.3&intensity=6&light_color=80c0ff",
        "up=-z&yaw=2&azimuth=2.5",
        scratch_text("lights=[" POINT "]", 9.0),
        scratch_text("lights=[" SPOT "]", 20.0),
        scratch_text("lights=[" DIRECTIONAL "]", 4.0),
        scratch_text("intensity=1&lights=[" POINT "," SPOT "," DIRECTIONAL "]", 5.0, 9.0, 2.0),
        scratch_text("time=0.3&scale=1.2,0.6,1&lights=[" POINT "]", 9.0),
        scratch_text("format=npy&lights=[" POINT "]", 9.0),
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        expect_in_both_shadings(&scene, &cloud, queries[i]);
}

Test(lights, materials_and_display_match_the_reference)
{
    struct cloud cloud = mottled_sphere();
    struct rig_scene scene = rig_upload(&cloud);
    static const char *const queries[] = {
        "roughness=0.2&metallic=1&base_color=d4af37",
        "mode=diffuse&exposure=1.5",
        "mode=specular&roughness=0.3",
        "mode=normals&scale=1,0.5,1",
        "mode=normals&scale=1,0.5,1&wrong_normals=1&format=npy",
        "mode=base_color&background=336699",
        "tonemap=none&background=transparent",
        "samples=3&background=ffffff",
        "mode=depth&format=npy",
        "mode=roughness&format=npy",
        "mode=metallic&format=npy",
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        expect_in_both_shadings(&scene, &cloud, queries[i]);
}

Test(lights, a_capture_is_lit_with_its_decoded_colour_and_normals_turned_to_the_eye)
{
    struct cloud cloud = cloud_random(1500, 0.2, 3);
    cloud.header.has_normals = true;
    cloud.header.sh_degree = 2;
    struct rig_scene scene = rig_upload(&cloud);
    expect_in_both_shadings(&scene, &cloud, "azimuth=0.7");
}

Test(lights, a_point_light_works_far_from_the_origin)
{
    struct cloud cloud = mottled_sphere();
    cloud.header.origin[0] = 4e8;
    struct rig_scene scene = rig_upload(&cloud);
    expect_in_both_shadings(&scene, &cloud,
                            "lights=[{\"type\":\"point\",\"position\":[400000001,1,2]}]");
}

Test(lights, doubling_the_lights_doubles_the_floats)
{
    struct cloud cloud = mottled_sphere();
    struct rig_scene scene = rig_upload(&cloud);
    for (size_t i = 0; i < COUNT_OF(shadings); i++) {
        struct image images[2];
        for (int j = 0; j < 2; j++)
            images[j] = rig_draw(&scene,
                                 "width=64&height=48&format=npy&shading=%s&intensity=%d&"
                                 "lights=[" POINT "," SPOT "]",
                                 shadings[i], 1 + j, 4.0 * (1 + j), 7.0 * (1 + j));
        cr_assert_gt(picture_at(&images[0], 32, 24, 0), 0.01);
        for (uint32_t y = 0; y < 48; y++)
            for (uint32_t x = 0; x < 64; x++)
                for (unsigned channel = 0; channel < 4; channel++) {
                    double expected = picture_at(&images[0], x, y, channel) * (channel < 3 ? 2 : 1);
                    cr_assert_float_eq(picture_at(&images[1], x, y, channel), expected,
                                       1e-5 * expected + 1e-6);
                }
    }
}

/* One splat that faces the eye, and the radiance of the pixel at its centre. */
static void expect_head_on(const char *query, double share_of_base)
{
    struct cloud cloud = cloud_blank(1);
    cloud.header.has_normals = cloud.header.has_materials = true;
    cloud.splats[0].base_color[0] = 0.5F;
    cloud.splats[0].roughness = 0.5F;
    splat_place(&cloud.splats[0], (struct v3){0}, 1);
    struct rig_scene scene = rig_upload(&cloud);
    for (size_t i = 0; i < COUNT_OF(shadings); i++) {
        struct image image =
            rig_draw(&scene, "width=9&height=9&format=npy&pitch=0&elevation=0&shading=%s&%s",
                     shadings[i], query);
        double coverage = picture_at(&image, 4, 4, 3);
        cr_expect_float_eq(coverage, 0.99, 1e-3);
        cr_expect_float_eq(picture_at(&image, 4, 4, 0) / coverage, 0.5 * share_of_base,
                           1e-3 * share_of_base, "%s", query);
    }
}

Test(lights, head_on_diffuse_is_what_fresnel_leaves_of_base_over_pi)
{
    expect_head_on("mode=diffuse&azimuth=0&intensity=5", 0.96 / M_PI * 5);
}

Test(lights, light_from_behind_gives_nothing)
{
    expect_head_on("azimuth=180deg&intensity=12", 0);
    expect_head_on("azimuth=91deg&intensity=12", 0);
}
