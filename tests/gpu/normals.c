#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/random.h"
#include "tests/support/rig.h"
#include "tests/support/shapes.h"

TestSuite(normals, .init = rig_open, .fini = rig_close, .timeout = 300);

#define VIEW "width=96&height=96&mode=normals&format=npy"

static double degrees_between(struct v3 a, struct v3 b)
{
    return atan2(v3_length(v3_cross(a, b)), v3_dot(a, b)) * 180 / M_PI;
}

static struct rig_scene upload_as_capture(struct cloud cloud)
{
    cloud.header.has_normals = cloud.header.has_materials = false;
    cloud.header.facing = FACING_TURNED;
    return rig_upload(&cloud);
}

/* Compares with the stored normals of the same splats, out to the faint edge of the outline. */
static void expect_true_normals(struct cloud cloud, double mean_degrees, double worst_degrees)
{
    cloud.header.facing = FACING_KEPT;
    struct rig_scene stored = rig_upload(&cloud), capture = upload_as_capture(cloud);
    struct image expected = rig_draw(&stored, VIEW), found = rig_draw(&capture, VIEW);
    double sum = 0, worst = 0, count = 0;
    for (uint32_t i = 0; i < found.width * found.height; i++) {
        uint32_t x = i % found.width, y = i / found.width;
        if (picture_at(&found, x, y, 3) < 0.1)
            continue;
        double error =
            degrees_between(picture_normal_at(&found, x, y), picture_normal_at(&expected, x, y));
        sum += error;
        worst = fmax(worst, error);
        count++;
    }
    cr_log_info("mean %.2f, worst %.2f degrees", sum / count, worst);
    cr_expect(count > 1000 && sum / count < mean_degrees && worst < worst_degrees,
              "mean %g, worst %g over %g pixels", sum / count, worst, count);
}

Test(normals, flat_splats_give_their_own_normals_with_no_reversed_rim)
{
    expect_true_normals(cloud_sphere(20000), 1, 15);
}

Test(normals, the_result_does_not_depend_on_the_scenes_size)
{
    for (int power = -4; power <= 4; power += 8) {
        struct cloud cloud = cloud_sphere(5000);
        for (uint32_t i = 0; i < 3 * cloud.header.count; i++) {
            cloud.splats[i / 3].position[i % 3] *= pow(10, power);
            cloud.splats[i / 3].scale[i % 3] *= pow(10, power);
        }
        expect_true_normals(cloud, 1.5, 15);
    }
}

Test(normals, splats_turned_at_random_take_the_normal_of_the_surface_they_lie_on)
{
    struct cloud cloud = cloud_sphere(20000);
    uint64_t seed = 5;
    for (uint32_t i = 0; i < cloud.header.count; i++) {
        cloud.splats[i].scale[2] = 0.6F * cloud.splats[i].scale[0];
        for (int k = 0; k < 4; k++)
            cloud.splats[i].rotation[k] = random_between(&seed, -1, 1);
    }
    expect_true_normals(cloud, 3, 20);
}

/* A wall across z of flakes that stand out of it, whose middles lie up to `depth` from its plane.
 */
static double mean_error_of_flakes(double depth, float length, float width, float opacity)
{
    enum { FLAKES = 20000 };
    struct cloud cloud = cloud_blank(FLAKES);
    uint64_t seed = 7;
    for (uint32_t i = 0; i < FLAKES; i++)
        cloud.splats[i] =
            (struct splat){.position = {random_between(&seed, -1, 1), random_between(&seed, -1, 1),
                                        random_between(&seed, -depth, depth)},
                           .scale = {length, 0.003F, width},
                           .rotation = {1},
                           .opacity = opacity};
    struct rig_scene scene = upload_as_capture(cloud);
    struct image image = rig_draw(&scene, VIEW "&up=y&yaw=0&pitch=0.3");
    double sum = 0;
    for (uint32_t y = 36; y < 60; y++)
        for (uint32_t x = 36; x < 60; x++)
            sum += degrees_between(picture_normal_at(&image, x, y), (struct v3){0, 0, 1});
    return sum / (24 * 24);
}

Test(normals, flakes_that_stand_out_of_a_surface_take_its_normal)
{
    cr_expect_lt(mean_error_of_flakes(0.02, 0.06F, 0.02F, 0.8F), 3);
}

Test(normals, a_thick_fuzz_in_a_plane_takes_the_planes_normal)
{
    cr_expect_lt(mean_error_of_flakes(0.08, 0.1F, 0.05F, 0.3F), 1);
}

/* How far along a ray from outside it enters (-1) or leaves (1) the unit tube round y, or NaN. */
static double distance_to_tube(struct v3 eye, struct v3 ray, int side)
{
    eye.y = ray.y = 0;
    double square = v3_dot(ray, ray), middle = -v3_dot(eye, ray) / square;
    return middle + side * sqrt(middle * middle - (v3_dot(eye, eye) - 1) / square);
}

Test(normals, the_inside_of_a_pot_faces_inwards_near_its_outline_too)
{
    struct cloud cloud = cloud_random(40000, 0.03, 2);
    uint64_t seed = 3;
    for (struct splat *s = cloud.splats; s < cloud.splats + cloud.header.count; s++) {
        double angle = random_between(&seed, 0, 2 * M_PI);
        s->position[0] = (float)sin(angle);
        s->position[2] = (float)cos(angle);
    }
    struct rig_scene scene = upload_as_capture(cloud);
    const char *view = VIEW "&up=y&pitch=1.1&distance=8&target=0,0.5,0&fov=0.35";
    struct frame frame = rig_frame(&scene, "%s", view);
    struct image image = rig_draw(&scene, "%s", view);
    struct v3 eye = v3_load(frame.camera.eye);
    unsigned wrong = 0, count = 0;
    for (uint32_t i = 0; i < image.width * image.height; i++) {
        uint32_t x = i % image.width, y = i / image.width;
        struct v3 ray = camera_ray(&frame, x + 0.5, y + 0.5);
        struct v3 before = v3_add(eye, v3_scale(ray, distance_to_tube(eye, ray, -1)));
        struct v3 wall = v3_add(eye, v3_scale(ray, distance_to_tube(eye, ray, 1)));
        struct v3 inwards = {-wall.x, 0, -wall.z};
        if (before.y > 1.15 && fabs(wall.y) < 0.85 && v3_dot(inwards, ray) < -0.2) {
            wrong += degrees_between(picture_normal_at(&image, x, y), inwards) > 30;
            count++;
        }
    }
    cr_expect(count > 1000 && wrong < count / 20, "%u of %u pixels", wrong, count);
}

Test(normals, a_rough_floor_faces_up_from_above_and_down_from_below_at_a_grazing_angle)
{
    struct cloud cloud = cloud_random(20000, 0.03, 9);
    for (uint32_t i = 0; i < cloud.header.count; i++)
        cloud.splats[i].position[1] *= 0.01F;
    struct rig_scene scene = upload_as_capture(cloud);
    for (int side = -1; side <= 1; side += 2) {
        struct image image = rig_draw(&scene, VIEW "&pitch=%g", 0.08 * side);
        for (uint32_t x = 30; x < 66; x++)
            cr_assert_lt(degrees_between(picture_normal_at(&image, x, 48), (struct v3){0, side, 0}),
                         12);
    }
}

Test(normals, a_lone_splat_keeps_its_thinnest_axis_and_a_pile_stays_finite)
{
    static const uint32_t counts[] = {1, 2, 3000};
    for (size_t c = 0; c < COUNT_OF(counts); c++) {
        struct cloud cloud = cloud_blank(counts[c]);
        for (uint32_t i = 0; i < counts[c]; i++)
            cloud.splats[i] = (struct splat){
                .scale = {1, 1, 0.01F}, .rotation = {cos(0.2), 0, sin(0.2), 0}, .opacity = 1};
        struct rig_scene scene = upload_as_capture(cloud);
        struct image image = rig_draw(&scene, VIEW);
        cr_expect_lt(degrees_between(picture_normal_at(&image, 48, 48), v3_from_angles(0.4, 0)),
                     0.1);
    }
}

Test(normals, the_same_scene_gives_the_same_normals)
{
    struct cloud cloud = cloud_random(40000, 0.05, 3);
    struct rig_scene first = upload_as_capture(cloud), second = upload_as_capture(cloud);
    struct image a = rig_draw(&first, VIEW), b = rig_draw(&second, VIEW);
    cr_expect(!picture_is_flat(&a) && pictures_are_equal(&a, &b));
}

/* All 32 depth maps of this scene take 29 MiB. */
Test(normals, a_budget_too_small_for_all_the_depth_maps_gives_the_same_normals)
{
    static const uint64_t budgets[] = {16 << 20, 64 << 20}; /* for one at a time, and for four */
    static float expected[96][96][4];
    struct cloud cloud = cloud_random(40000, 0.05, 3);
    struct rig_scene scene = upload_as_capture(cloud);
    struct image image = rig_draw(&scene, VIEW);
    cr_assert_not(picture_is_flat(&image));
    memcpy(expected, image.data.data, sizeof expected);
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        rig_close();
        rig_open_within(budgets[i]);
        scene = upload_as_capture(cloud);
        image = rig_draw(&scene, VIEW);
        cr_expect_arr_eq(image.data.data, expected, sizeof expected);
    }
}
