/* Loads that overflow lists, outlast a driver's loop budget or tie in the sort. */
#include <criterion/criterion.h>

#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/rig.h"

/* Looks along +Z from the origin; at depth d, a unit is 100 / d pixels. */
#define AHEAD "mode=captured&pose=1,0,0,0,0,1,0,0,0,0,1,0&fx=100&near=0.1&"
#define LEAST_PSNR 55

TestSuite(crowds, .init = rig_open, .fini = rig_close, .timeout = 600);

/* Depths are distinct and in a shuffled order; `x`, `y` and `deviation` are in pixels. */
static void place_in_view(struct cloud *cloud, uint32_t index, double x, double y, double deviation)
{
    uint32_t count = cloud->header.count;
    double depth = 2 + (double)((uint64_t)index * 7919 % count) / count;
    splat_place(&cloud->splats[index], (struct v3){x * depth / 100, y * depth / 100, depth},
                deviation * depth / 100);
}

Test(crowds, the_last_of_100000_splats_in_a_tile_shows)
{
    struct cloud cloud = cloud_random(100000, 1, 1);
    uint64_t random = 1;
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        /* They leave the last columns of the first 8x8 pixels open. */
        double x = random_between(&random, 0, 3);
        place_in_view(&cloud, i, x, random_between(&random, 0, 8), 0.3);
        cloud.splats[i].opacity = 0.02F;
    }
    struct splat *last = &cloud.splats[500];
    splat_place(last, (struct v3){0.3, 0.18, 4}, 0.1);
    splat_paint(last, 0, 1, 0);
    last->opacity = 1;

    struct rig_scene scene = rig_upload(&cloud);
    const char *query = AHEAD "width=40&height=24&cx=0&cy=0";
    rig_expect_reference(&scene, &cloud, LEAST_PSNR, query);
    struct image image = rig_draw(&scene, "%s", query);
    cr_expect_geq(picture_at(&image, 7, 4, 1), 250);
}

Test(crowds, splats_that_each_fill_the_screen)
{
    struct cloud cloud = cloud_random(20000, 1, 2);
    uint64_t random = 2;
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        /* Just strong enough to count near the middle, so that the rim sees through them all. */
        double x = random_between(&random, -8, 8);
        place_in_view(&cloud, i, x, random_between(&random, -8, 8), 30);
        cloud.splats[i].opacity = 0.01F;
    }
    splat_place(&cloud.splats[500], (struct v3){0, 0, 4}, 9);
    cloud.splats[500].opacity = 1;
    struct rig_scene scene = rig_upload(&cloud);
    rig_expect_reference(&scene, &cloud, LEAST_PSNR, AHEAD "width=72&height=72");
}

Test(crowds, opaque_splats_that_each_fill_a_large_screen)
{
    struct cloud cloud = cloud_random(20000, 1, 3);
    uint64_t random = 3;
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        double x = random_between(&random, -300, 300);
        place_in_view(&cloud, i, x, random_between(&random, -200, 200), 400);
    }
    struct rig_scene scene = rig_upload(&cloud);
    rig_expect_reference(&scene, &cloud, LEAST_PSNR, AHEAD "width=400&height=230");
}

Test(crowds, a_large_scene_in_a_few_pixels)
{
    /* On a CPU device, that is more parts than one round of splitting can make. */
    struct cloud cloud = cloud_random(210000, 0.01, 4);
    struct rig_scene scene = rig_upload(&cloud);
    rig_expect_reference(&scene, &cloud, LEAST_PSNR, "width=13&height=9");
    rig_expect_reference(&scene, &cloud, 45, "width=1&height=1");
}

Test(crowds, splats_at_one_depth_are_each_blended_once)
{
    /* With one colour, the order that the renderer gives to ties does not show. */
    struct cloud cloud = cloud_random(30000, 1, 5);
    for (struct splat *splat = cloud.splats; splat < cloud.splats + cloud.header.count; splat++) {
        splat_place(splat, (struct v3){splat->position[0] * 0.4, splat->position[1] * 0.4, 2},
                    0.002);
        splat_paint(splat, 1, 0.8, 0.6);
        splat->opacity *= 0.06F;
    }
    struct rig_scene scene = rig_upload(&cloud);
    rig_expect_reference(&scene, &cloud, LEAST_PSNR, AHEAD "width=48&height=48");
}
