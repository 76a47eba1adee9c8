#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"

TestSuite(geometry_modes, .init = rig_open, .fini = rig_close, .timeout = 300);

#define VIEW "width=41&height=41&distance=4&target=0,0,0&fov=0.7"
enum { SIDE = 41, MIDDLE = 20 };

static struct v3 decode(const struct image *image, uint32_t x, uint32_t y)
{
    double full = image->kind == IMAGE_FLOAT ? 1 : image->kind == IMAGE_RGBA16 ? 65535 : 255, n[3];
    for (unsigned i = 0; i < 3; i++)
        n[i] = 2 * picture_at(image, x, y, i) / full - 1;
    return v3_load(n);
}

Test(geometry_modes, a_normal_map_decodes_to_the_unit_normal_however_thin_the_cover)
{
    static const char *const ways[] = {
        "",           "background=ffffff", "background=transparent",
        "format=npy", "bits=16",           "shading=splat&exposure=2"};
    struct cloud cloud = cloud_sphere(1500);
    for (uint32_t i = 0; i < cloud.header.count; i++)
        cloud.splats[i].opacity = 0.1F;
    struct rig_scene scene = rig_upload(&cloud);
    const char *view = VIEW "&yaw=1&pitch=0.4";
    struct image normals = rig_draw(&scene, "%s&mode=normals&format=npy", view);
    struct frame frame = rig_frame(&scene, "%s", view);
    for (size_t way = 0; way < COUNT_OF(ways); way++) {
        struct image world = rig_draw(&scene, "%s&mode=normal_map&%s", view, ways[way]);
        struct image seen =
            rig_draw(&scene, "%s&mode=normal_map&normal_space=camera&%s", view, ways[way]);
        for (uint32_t x = 10; x < 30; x += 3) {
            struct v3 normal = picture_normal_at(&normals, x, 15);
            struct v3 in_camera = m3_apply(m3_load(frame.camera.axes), normal);
            cr_expect_lt(v3_length(v3_sub(decode(&world, x, 15), normal)), 0.01, "%s", ways[way]);
            cr_expect_lt(v3_length(v3_sub(decode(&seen, x, 15), in_camera)), 0.01, "%s", ways[way]);
        }
        cr_expect_eq(picture_at(&world, 0, 0, 0), way == 1 ? 255 : 0, "%s", ways[way]);
    }
    struct image sampled = rig_draw(&scene, "%s&mode=normal_map&samples=2&format=npy", view);
    cr_expect_float_eq(v3_length(decode(&sampled, 12, 15)), 1, 1e-4);
}

/* Sheets that fill the middle of the picture, from depth 3 backwards. */
static double median_of_sheets(uint32_t count, double spacing, float opacity, const char *more)
{
    struct cloud cloud = cloud_blank(count);
    for (uint32_t i = 0; i < count; i++) {
        splat_place(&cloud.splats[i], (struct v3){0, 0, 1 - spacing * i}, 2);
        cloud.splats[i].opacity = opacity;
    }
    struct rig_scene scene = rig_upload(&cloud);
    struct image image = rig_draw(&scene, VIEW "&pitch=0&mode=median_depth&format=npy&%s", more);
    return picture_at(&image, MIDDLE, MIDDLE, 0);
}

Test(geometry_modes, the_median_depth_is_that_of_the_splat_that_blocks_half_the_light)
{
    cr_expect_eq(median_of_sheets(2, 1, 0.25F, ""), 0);
    cr_expect_float_eq(median_of_sheets(2, 1, 0.55F, ""), 3, 1e-3);
    cr_expect_float_eq(median_of_sheets(3, 1, 0.45F, ""), 4, 1e-3);
    cr_expect_float_eq(median_of_sheets(3, 1, 0.25F, "samples=2"), 5, 1e-3);
    /* Dense enough for fine tiles. The 36th sheet leaves less than half. */
    cr_expect_float_eq(median_of_sheets(5000, 0.001, 5 / 255.0F, ""), 3.035, 0.0015);
}

Test(geometry_modes, no_median_depth_lies_between_two_surfaces)
{
    struct cloud cloud = cloud_blank(2);
    splat_place(&cloud.splats[0], (struct v3){0, 0, 1}, 0.3);
    splat_place(&cloud.splats[1], (struct v3){0, 0, -1}, 20);
    struct rig_scene scene = rig_upload(&cloud);
    struct image image = rig_draw(&scene, VIEW "&pitch=0&mode=median_depth&format=npy&samples=3");
    unsigned near = 0, far = 0;
    for (uint32_t x = 0; x < SIDE; x++) {
        near += fabs(picture_at(&image, x, MIDDLE, 0) - 3) < 1e-3;
        far += fabs(picture_at(&image, x, MIDDLE, 0) - 5) < 1e-3;
    }
    cr_expect(near > 0 && far > 0 && near + far == SIDE, "%u and %u", near, far);
}
