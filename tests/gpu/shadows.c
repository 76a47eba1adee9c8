#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/shapes.h"

TestSuite(shadows, .init = rig_open, .fini = rig_close, .timeout = 300);

#define VIEW "width=160&height=120&fov=0.7&distance=9&pitch=0.9&yaw=0.3&target=0,0,0&format=npy"

/* Splats along the floor's side. Only a shadow's edge needs the many, which are slow to prepare. */
enum fineness { COARSE = 40, FINE = 160 };
static const double floor_width = 9;

static int ball_splats(enum fineness side)
{
    return side * side * 25 / 32;
}

/* The unit ball at the origin, then a floor `drop` below its centre. */
static struct cloud ball_and_floor(double drop, enum fineness fineness)
{
    int side = fineness, first = ball_splats(fineness);
    struct cloud ball = cloud_sphere(first), cloud = cloud_blank(first + side * side);
    ball.header.count = cloud.header.count;
    cloud.header = ball.header;
    memcpy(cloud.splats, ball.splats, first * sizeof *ball.splats);
    double pitch = floor_width / side;
    for (int i = 0; i < side * side; i++) {
        int column = i % side - side / 2, row = i / side - side / 2;
        cloud.splats[first + i] = (struct splat){.position = {pitch * column, -drop, pitch * row},
                                                 .scale = {0.7 * pitch, 0.001, 0.7 * pitch},
                                                 .rotation = {1},
                                                 .opacity = 1,
                                                 .base_color = {0.5F, 0.5F, 0.5F},
                                                 .roughness = 0.5F,
                                                 .normal = {0, 1, 0}};
    }
    return cloud;
}

static double distance_from_origin(struct v3 point, struct v3 unit_direction)
{
    return v3_length(v3_cross(point, unit_direction));
}

enum region { REGION_OTHER, REGION_LIT, REGION_SHADOWED };

static enum region region_at(const struct frame *frame, double drop, double x, double y)
{
    struct v3 eye = v3_load(frame->camera.eye), ray = camera_ray(frame, x, y);
    struct v3 point = v3_add(eye, v3_scale(ray, (-drop - eye.y) / ray.y));
    if (distance_from_origin(eye, ray) < 1.05 ||
        fmax(fabs(point.x), fabs(point.z)) > 0.48 * floor_width)
        return REGION_OTHER;
    return distance_from_origin(point, v3_load(frame->light)) < 1 ? REGION_SHADOWED : REGION_LIT;
}

/* The region that holds everything within `margin` pixels of a pixel's centre. */
static enum region region_round(const struct frame *frame, double drop, uint32_t x, uint32_t y,
                                double margin)
{
    enum region region = region_at(frame, drop, x + 0.5, y + 0.5);
    for (int i = 0; i < 16; i++)
        if (region_at(frame, drop, x + 0.5 + margin * cos(i * M_PI / 8),
                      y + 0.5 + margin * sin(i * M_PI / 8)) != region)
            return REGION_OTHER;
    return region;
}

static void expect_geometric_shadow(const struct rig_scene *scene, double drop, const char *light)
{
    struct frame frame = rig_frame(scene, VIEW "&%s", light);
    struct image share = rig_draw(scene, VIEW "&mode=shadow&%s", light);
    unsigned counts[3] = {0}, soft = 0;
    for (uint32_t i = 0; i < share.width * share.height; i++) {
        uint32_t x = i % share.width, y = i / share.width;
        double value = picture_at(&share, x, y, 0);
        enum region region = region_round(&frame, drop, x, y, 2);
        counts[region]++;
        soft +=
            region_at(&frame, drop, x + 0.5, y + 0.5) != REGION_OTHER && value > 0.1 && value < 0.9;
        if (region == REGION_OTHER)
            continue;
        double tolerance = region_round(&frame, drop, x, y, 5) == region ? 0.005 : 0.25;
        cr_assert_float_eq(value, region == REGION_LIT, tolerance, "%s: %g at %u, %u", light, value,
                           x, y);
    }
    cr_expect(counts[REGION_SHADOWED] > 100 && counts[REGION_LIT] > 5000 && soft > 40,
              "%s: %u, %u, %u", light, counts[REGION_SHADOWED], counts[REGION_LIT], soft);
}

Test(shadows, a_ball_shadows_the_floor_within_two_pixels_of_geometry_and_with_no_acne)
{
    struct cloud cloud = ball_and_floor(1.5, FINE);
    struct rig_scene scene = rig_upload(&cloud);
    expect_geometric_shadow(&scene, 1.5, "azimuth=-1.2&elevation=0.8&light_size=2deg");
    expect_geometric_shadow(&scene, 1.5, "azimuth=2.2&elevation=0.55&light_size=2deg");
    expect_geometric_shadow(&scene, 1.5, "azimuth=0&elevation=1.57&light_size=3deg");
}

Test(shadows, a_grazing_light_leaves_no_acne)
{
    const double drop = 2; /* so that even the penumbra passes over the floor */
    struct cloud cloud = ball_and_floor(drop, FINE);
    struct rig_scene scene = rig_upload(&cloud);
    struct frame frame = rig_frame(&scene, VIEW "&elevation=0.06");
    struct image share = rig_draw(&scene, VIEW "&elevation=0.06&mode=shadow");
    unsigned lit = 0;
    for (uint32_t i = 0; i < share.width * share.height; i++) {
        uint32_t x = i % share.width, y = i / share.width;
        if (region_round(&frame, drop, x, y, 3) != REGION_LIT)
            continue;
        lit++;
        cr_assert_gt(picture_at(&share, x, y, 0), 0.995, "%g at %u, %u",
                     picture_at(&share, x, y, 0), x, y);
    }
    cr_expect_gt(lit, 5000);
}

Test(shadows, the_ground_lies_under_the_ball_and_shows_only_its_shadow)
{
    struct cloud cloud = cloud_sphere(ball_splats(FINE));
    struct rig_scene scene = rig_upload(&cloud);
    expect_geometric_shadow(&scene, 1, "azimuth=-1.2&elevation=0.7&light_size=2.3deg&ground=true");

    static const char *const lights[] = {
        "mode=combined&azimuth=-90deg&elevation=45deg",
        "mode=captured&azimuth=-90deg&elevation=45deg",
        "shading=splat&azimuth=-90deg&elevation=45deg",
        "lights=[{\"type\":\"directional\",\"direction\":[-1,1,0]}]"};
    for (size_t i = 0; i < COUNT_OF(lights); i++) {
        struct image with =
            rig_draw(&scene, VIEW "&background=transparent&ground=true&%s", lights[i]);
        struct image without = rig_draw(&scene, VIEW "&background=transparent&%s", lights[i]);
        cr_expect_gt(picture_at(&with, 106, 76, 3), 0.5, "%s", lights[i]);
        cr_expect_eq(picture_at(&with, 106, 76, 0), 0);
        cr_expect_eq(picture_at(&without, 106, 76, 3), 0);
        cr_expect_eq(picture_at(&with, 30, 80, 3), 0);
        cr_expect_float_eq(picture_at(&with, 75, 55, 0), picture_at(&without, 75, 55, 0), 1e-5);
    }
}

/* A pixel of the floor in the middle of the ball's shadow. */
#define SIDE_LIGHT "&azimuth=-90deg&elevation=45deg"
enum { SHADOW_X = 104, SHADOW_Y = 80 };

static double in_shadow(const struct rig_scene *scene, const char *query)
{
    struct image image = rig_draw(scene, VIEW "&%s", query);
    return picture_at(&image, SHADOW_X, SHADOW_Y, 0);
}

Test(shadows, both_shadings_a_maps_sun_and_lamps_cast_unless_told_not_to)
{
    struct cloud cloud = ball_and_floor(1.5, COARSE);
    struct rig_scene scene = rig_upload(&cloud);
    cr_expect_gt(in_shadow(&scene, "shadows=false" SIDE_LIGHT), 0.2);
    cr_expect_lt(in_shadow(&scene, "bounces=0" SIDE_LIGHT), 1e-4);
    cr_expect_lt(in_shadow(&scene, "bounces=0&shading=splat" SIDE_LIGHT), 1e-4);
#define LAMP "bounces=0&lights=[{\"type\":\"point\",\"position\":[-4,4,0],\"intensity\":200"
    cr_expect_lt(in_shadow(&scene, LAMP "}]"), 1e-4);
    cr_expect_gt(in_shadow(&scene, LAMP ",\"shadows\":false}]"), 0.2);

    scene.env = rig_builtin_env("sky");
    double open = in_shadow(&scene, "env=sky&env_rotation=-0.8&shadows=false");
    double shadowed = in_shadow(&scene, "env=sky&env_rotation=-0.8&bounces=0");
    cr_expect(shadowed > 0.1 * open && shadowed < 0.5 * open, "%g of %g", shadowed, open);
    cr_expect_float_eq(in_shadow(&scene, "env=sky&env_rotation=-0.8&bounces=0" SIDE_LIGHT),
                       shadowed, 1e-4);
}

Test(shadows, a_faint_splat_casts_only_where_others_add_to_it)
{
    for (int layers = 1; layers <= 4; layers += 3) {
        struct cloud cloud = ball_and_floor(1.5, COARSE);
        for (int i = 0; i < ball_splats(COARSE); i++)
            cloud.splats[i].opacity = 0;
        for (int i = 0; i < layers; i++) {
            cloud.splats[i] = (struct splat){.scale = {0.5F, 0.001F, 0.5F},
                                             .rotation = {1},
                                             .opacity = 0.25F,
                                             .normal = {0, 1, 0}};
        }
        struct rig_scene scene = rig_upload(&cloud);
        double share = in_shadow(&scene, "mode=shadow" SIDE_LIGHT);
        cr_expect_float_eq(share, layers == 1, 0.05, "%g through %d", share, layers);
    }
}

Test(shadows, a_sky_shell_casts_only_when_the_range_reaches_it)
{
    enum { SHELL_SPLATS = 60 };
    struct cloud cloud = ball_and_floor(1.5, COARSE), shell = cloud_sphere(SHELL_SPLATS);
    for (int i = 0; i < SHELL_SPLATS; i++) {
        struct splat *splat = &cloud.splats[i * (ball_splats(COARSE) / SHELL_SPLATS)];
        *splat = shell.splats[i];
        for (int axis = 0; axis < 3; axis++) {
            splat->position[axis] *= 40;
            splat->scale[axis] *= 40;
        }
    }
    struct rig_scene scene = rig_upload(&cloud);
    struct image framed = rig_draw(&scene, VIEW "&mode=shadow" SIDE_LIGHT);
    struct image all = rig_draw(&scene, VIEW "&mode=shadow&shadow_range=45" SIDE_LIGHT);
    cr_expect_gt(picture_at(&framed, 40, 80, 0), 0.99);
    cr_expect_lt(picture_at(&framed, SHADOW_X, SHADOW_Y, 0), 0.01);
    cr_expect_lt(picture_at(&all, 40, 80, 0), 0.01);
}

Test(shadows, a_see_through_capture_does_not_speckle_itself)
{
    struct cloud cloud = cloud_sphere(3000);
    cloud.header.has_normals = cloud.header.has_materials = false;
    for (uint32_t i = 0; i < cloud.header.count; i++)
        cloud.splats[i].opacity = 0.5F;
    struct rig_scene scene = rig_upload(&cloud);
    struct image share = rig_draw(&scene, VIEW "&mode=shadow&azimuth=0.8&elevation=0.7");
    for (uint32_t y = 52; y < 68; y++)
        for (uint32_t x = 72; x < 88; x++)
            cr_assert_gt(picture_at(&share, x, y, 0), 0.99, "at %u, %u", x, y);
}

Test(shadows, a_thicket_under_every_light_at_sixteen_samples_is_the_mean_of_a_larger_frame)
{
    struct cloud cloud = cloud_random(3000, 0.08, 4);
    struct rig_scene scene = rig_upload(&cloud);
    scene.env = rig_builtin_env("studio");
    const char *query = "format=npy&distance=3&env=studio&intensity=2&shadows=true";
    struct image small = rig_draw(&scene, "%s&width=32&height=16&samples=4", query);
    struct image large = rig_draw(&scene, "%s&width=128&height=64", query);
    for (uint32_t y = 0; y < small.height; y++) {
        double found = 0, expected = 0;
        for (uint32_t x = 0; x < small.width; x++) {
            found += picture_at(&small, x, y, 1);
            for (uint32_t k = 0; k < 16; k++)
                expected += picture_at(&large, 4 * x + k % 4, 4 * y + k / 4, 1) / 16;
        }
        cr_expect(expected > 0 && fabs(found - expected) < 0.02 * expected, "row %u: %g, not %g", y,
                  found, expected);
    }
}

Test(shadows, an_outline_is_no_brighter_than_the_surfaces_that_meet_there)
{
    /* From the ball's rim to the floor, blended normals sweep through this light's highlight. */
    const char *query = VIEW "&bounces=0&azimuth=0.3&elevation=0.5&metallic=1&base_color=bbbbbb";
    struct cloud cloud = ball_and_floor(1.5, FINE), ball = cloud_sphere(ball_splats(FINE));
    struct rig_scene scene = rig_upload(&cloud), alone = rig_upload(&ball);
    struct image lit = rig_draw(&scene, "%s", query), rim = rig_draw(&alone, "%s", query);
    cr_assert_not(picture_is_flat(&lit));
    for (uint32_t x = 72; x < 88; x++) {
        for (uint32_t y = 75; y < 84; y++) {
            double of_ball = picture_at(&rim, x, y, 0) / fmax(picture_at(&rim, x, y, 3), 1e-3);
            double brighter = fmax(of_ball, picture_at(&lit, x, y + 6, 0));
            double value = picture_at(&lit, x, y, 0);
            cr_expect_leq(value, 1.1 * brighter, "%g, over %g, at %u, %u", value, brighter, x, y);
        }
    }
}

Test(shadows, faint_haze_before_a_shadow_does_not_draw_it_into_the_light)
{
    struct cloud cloud = ball_and_floor(1.5, COARSE);
    struct rig_scene clear = rig_upload(&cloud);
    struct frame frame = rig_frame(&clear, VIEW);
    struct v3 ray = camera_ray(&frame, SHADOW_X, SHADOW_Y);
    struct v3 place = v3_add(v3_load(frame.camera.eye), v3_scale(ray, 6));
    cloud.splats[ball_splats(COARSE)] = (struct splat){.position = {place.x, place.y, place.z},
                                                       .scale = {0.4F, 0.001F, 0.4F},
                                                       .rotation = {1},
                                                       .opacity = 0.08F,
                                                       .roughness = 0.5F,
                                                       .normal = {0, 1, 0}};
    struct rig_scene hazy = rig_upload(&cloud);
    cr_expect_lt(in_shadow(&hazy, "mode=shadow" SIDE_LIGHT), 0.01);
}

Test(shadows, a_half_clear_captured_floor_shows_no_second_shadow_from_the_layer_under_it)
{
    const char *query = VIEW "&mode=shadow" SIDE_LIGHT;
    int first = ball_splats(COARSE), floor_splats = COARSE * COARSE;
    struct cloud solid = ball_and_floor(1.5, COARSE),
                 layered = cloud_blank(first + 2 * floor_splats);
    solid.header.has_normals = solid.header.has_materials = false;
    memcpy(layered.splats, solid.splats, solid.header.count * sizeof *solid.splats);
    for (struct splat *s = layered.splats + first; s < layered.splats + solid.header.count; s++) {
        s[floor_splats] = *s;
        s[floor_splats].position[1] -= 0.45F;
        s->opacity = 0.2F;
    }
    struct rig_scene one = rig_upload(&solid), two = rig_upload(&layered);
    struct image expected = rig_draw(&one, "%s", query), found = rig_draw(&two, "%s", query);
    double error = 0, shadow = 0;
    for (uint32_t y = 40; y < 90; y++)
        for (uint32_t x = 40; x < 130; x++) {
            error += fabs(picture_at(&found, x, y, 0) - picture_at(&expected, x, y, 0));
            shadow += 1 - picture_at(&expected, x, y, 0);
        }
    cr_expect(shadow > 300 && error < 0.05 * shadow, "%g of %g", error, shadow);
}

Test(shadows, a_magnified_edge_has_no_teeth)
{
    const struct shape items[] = {
        {.half = {{0, 0, 2}, {2, 0, 0}}},
        {.centre = {-1.5, 1, 0}, .half = {{0.3, 0, 0.9}, {0.45, 0, -0.15}}}};
    struct cloud cloud = shapes_cloud((struct shapes){items, COUNT_OF(items)}, 0.04);
    struct rig_scene scene = rig_upload(&cloud);
    struct image share = rig_draw(&scene, "width=128&height=128&fov=0.12&distance=5&pitch=90deg&"
                                          "target=0,0,0&format=npy&mode=shadow" SIDE_LIGHT);
    double lit[128] = {0}, bends = 0;
    for (uint32_t y = 0; y < share.height; y++)
        for (uint32_t x = 0; x < share.width; x++)
            lit[y] += picture_at(&share, x, y, 0);
    enum { REACH = 4 };
    for (uint32_t y = REACH; y < share.height - REACH; y++)
        bends += fabs(lit[y] - (lit[y - REACH] + lit[y + REACH]) / 2) / (share.height - 2 * REACH);
    cr_expect_float_eq(fabs(lit[127] - lit[0]), 127 / 3.0, 4, "%g", lit[127] - lit[0]);
    cr_expect_lt(bends, 0.6, "%g pixels", bends);
}
