/* A known light is baked into a patterned scene, and must come back out. */
#include <criterion/criterion.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "tests/support/fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"
#include "tests/support/shapes.h"

TestSuite(captured_light, .init = rig_open, .fini = rig_close, .timeout = 600);

#define VIEW "width=160&height=120&fov=0.6&distance=7&pitch=1&target=0,0,0&tonemap=none"
#define SUN_AZIMUTH 1.9
#define SUN_ELEVATION 0.7

static const struct shape yard[] = {
    {{0, 0, 0}, .half = {{0, 0, 2}, {2, 0, 0}}, .base = {0.6, 0.55, 0.5}},
    {{0.9, 0.55, -0.9}, .radius = 0.55, .base = {0.6, 0.2, 0.15}},
    {{0.8, 0.4, 0.7}, .radius = 0.4, .base = {0.2, 0.3, 0.6}},
    {{-0.5, 0.35, -0.3}, .radius = 0.35, .base = {0.6, 0.6, 0.6}},
};

/* The floor is chequered. */
static struct v3 paint_at(struct v3 base, struct v3 point)
{
    bool is_dark = point.y < 1e-3 && ((int)floor(2 * point.x) + (int)floor(2 * point.z)) % 2;
    return v3_scale(base, is_dark ? 0.5 : 1);
}

static bool is_sunlit(struct v3 point, struct v3 normal)
{
    struct v3 way = v3_from_angles(SUN_AZIMUTH, SUN_ELEVATION);
    return !shapes_trace(SHAPES(yard), v3_add(point, v3_scale(normal, 1e-3)), way).shape;
}

static struct v3 sunlight_at(struct v3 point, struct v3 normal, struct v3 sun)
{
    double cosine = fmax(v3_dot(normal, v3_from_angles(SUN_AZIMUTH, SUN_ELEVATION)), 0);
    return v3_scale(sun, is_sunlit(point, normal) ? cosine : 0);
}

/* As irradiance over pi, with one bounce. */
static struct v3 light_at(struct v3 point, struct v3 normal, struct v3 sky, struct v3 sun)
{
    enum { RAYS = 96 };
    struct v3 sum = sunlight_at(point, normal, sun);
    for (int i = 0; i < RAYS; i++) {
        struct v3 way = v3_on_sphere(i, RAYS);
        double weight = 4 * fmax(v3_dot(way, normal), 0) / RAYS;
        struct shape_hit hit =
            shapes_trace(SHAPES(yard), v3_add(point, v3_scale(normal, 1e-3)), way);
        struct v3 radiance = sky;
        if (hit.shape)
            radiance = color_times(
                paint_at(hit.shape->base, hit.point),
                v3_add(v3_scale(sky, 0.7), sunlight_at(hit.point, hit.surface.normal, sun)));
        sum = v3_add(sum, v3_scale(radiance, weight));
    }
    return sum;
}

static struct cloud photographed(struct v3 sky, struct v3 sun)
{
    struct cloud cloud = shapes_cloud(SHAPES(yard), 0.04);
    cloud.header.has_normals = cloud.header.has_materials = false;
    for (struct splat *splat = cloud.splats; splat < cloud.splats + cloud.header.count; splat++) {
        struct v3 point = v3_of_floats(splat->position);
        struct v3 color = color_times(paint_at(v3_of_floats(splat->base_color), point),
                                      light_at(point, v3_of_floats(splat->normal), sky, sun));
        splat_paint(splat, srgb_encode(color.x), srgb_encode(color.y), srgb_encode(color.z));
    }
    return cloud;
}

/* Of a picture, over the floor, away from any edge: by sunlit or not, dark or light, channel. */
struct floor_means {
    double values[2][2][3];
};

static struct floor_means measure_floor(const struct rig_scene *scene, const char *query)
{
    struct frame frame = rig_frame(scene, VIEW);
    struct image image = rig_draw(scene, VIEW "&format=npy&%s", query);
    struct floor_means means = {0};
    unsigned counts[2][2] = {0};
    for (uint32_t i = 0; i < image.width * image.height; i++) {
        uint32_t x = i % image.width, y = i / image.width, kinds = 0;
        for (int corner = 0; corner < 4; corner++) {
            struct v3 ray =
                camera_ray(&frame, x + (corner & 1 ? 2.5 : -1.5), y + (corner & 2 ? 2.5 : -1.5));
            struct shape_hit hit = shapes_trace(SHAPES(yard), v3_load(frame.camera.eye), ray);
            bool is_light = paint_at((struct v3){1, 1, 1}, hit.point).x == 1;
            kinds |= hit.shape != yard
                         ? 16
                         : 1U << (2 * is_sunlit(hit.point, hit.surface.normal) + is_light);
        }
        for (unsigned kind = 0; kind < 4; kind++) {
            counts[kind / 2][kind % 2] += kinds == 1U << kind;
            for (int c = 0; c < 3 && kinds == 1U << kind; c++)
                means.values[kind / 2][kind % 2][c] += picture_at(&image, x, y, c);
        }
    }
    for (unsigned kind = 0; kind < 4; kind++) {
        unsigned count = counts[kind / 2][kind % 2];
        cr_assert_gt(count, 30);
        for (int c = 0; c < 3; c++)
            means.values[kind / 2][kind % 2][c] /= count;
    }
    return means;
}

static void expect_pattern_alone(struct floor_means floor, const char *what)
{
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < 2; i++) {
            double shadow = floor.values[0][i][c] / floor.values[1][i][c];
            double pattern = floor.values[i][0][c] / floor.values[i][1][c];
            cr_expect_float_eq(shadow, 1, 0.15, "%s: the shadow is %g in channel %d", what, shadow,
                               c);
            cr_expect_float_eq(pattern, 0.5, 0.08, "%s: the pattern is %g in channel %d", what,
                               pattern, c);
        }
}

Test(captured_light, a_sun_is_found_and_taken_out_and_the_pattern_stays)
{
    struct cloud cloud = photographed((struct v3){0.3, 0.36, 0.5}, (struct v3){1.2, 1.1, 0.9});
    struct rig_scene scene = rig_upload(&cloud);
    struct captured_sun sun;
    struct image captured = rig_draw(&scene, VIEW "&mode=captured&env=captured");
    cr_expect_not(renderer_captured_sun(rig_renderer(), scene.gpu, &sun));

    struct floor_means baked = measure_floor(&scene, "mode=base_color&delight=0");
    cr_expect_lt(baked.values[0][1][0] / baked.values[1][1][0], 0.4);
    expect_pattern_alone(measure_floor(&scene, "mode=base_color"), "base colour");
    cr_assert(renderer_captured_sun(rig_renderer(), scene.gpu, &sun) && sun.found);
    cr_expect_gt(v3_dot(v3_from_angles(sun.azimuth, sun.elevation),
                        v3_from_angles(SUN_AZIMUTH, SUN_ELEVATION)),
                 cos(2 * M_PI / 180), "%g, %g", sun.azimuth, sun.elevation);

    struct image relit = rig_draw(&scene, VIEW "&env=captured&background=000000");
    expect_picture(&relit, &captured, 35, "under its own light");
    struct floor_means turned = measure_floor(&scene, "env=captured&env_rotation=180deg");
    cr_expect_gt(turned.values[0][1][0] / turned.values[1][1][0], 0.7);

    struct rig_scene again = rig_upload(&cloud);
    struct image repeated = rig_draw(&again, VIEW "&env=captured&background=000000");
    cr_expect_arr_eq(repeated.data.data, relit.data.data, relit.data.size);
}

/* Seen from straight above, 40 pixels to a unit. */
#define PLAN_VIEW                                                                                  \
    "width=160&height=160&lens=orthographic&fx=40&pitch=90deg&distance=7&target=0,0,0"             \
    "&tonemap=none&format=npy"

static double red_at(const struct image *image, double x, double z)
{
    return picture_at(image, (uint32_t)(80 + 40 * x), (uint32_t)(80 + 40 * z), 0);
}

Test(captured_light, an_object_loses_its_own_light_and_takes_that_of_the_room)
{
    struct cloud cloud = photographed((struct v3){0.3, 0.36, 0.5}, (struct v3){1.2, 1.1, 0.9});
    struct rig_scene scene = rig_upload(&cloud);
    scene.others = &scene;
    /* In place of the room itself. */
    struct floor_means floor =
        measure_floor(&scene, "mode=base_color&crop=9,9,9,10,10,10&objects=[{\"scene\":\"0\","
                              "\"matrix\":[1,0,0,0,0,1,0,0,0,0,1,0]}]");
    expect_pattern_alone(floor, "an object's base colour");

    /* The grey ball, cut out and turned so that its old bright side faces away from the sun. */
    const char *ball = "objects=[{\"scene\":\"0\",\"crop\":[-0.9,0.03,-0.7,-0.1,0.8,0.1],"
                       "\"position\":[-0.5,0,1.3],\"yaw\":\"180deg\"}]";
    struct image before = rig_draw(&scene, PLAN_VIEW "&env=captured");
    struct image after = rig_draw(&scene, PLAN_VIEW "&env=captured&%s", ball);
    struct v3 sun = v3_from_angles(SUN_AZIMUTH, 0);
    for (int side = -1; side <= 1; side += 2) {
        double x = -0.5 + 0.25 * side * sun.x, z = 0.25 * side * sun.z;
        double placed = red_at(&after, x, z + 1.3), twin = red_at(&before, x, z - 0.3);
        cr_expect_float_eq(placed / twin, 1, 0.3, "side %d: %g, not %g", side, placed, twin);
    }
    double x = -0.5 - 0.6 * sun.x, z = 1.3 - 0.6 * sun.z;
    cr_expect_lt(red_at(&after, x, z) / red_at(&before, x, z), 0.45);
    for (int square = 0; square < 8; square++) {
        x = 0.5 * square - 1.75;
        cr_expect_float_eq(red_at(&after, x, -1.75) / red_at(&before, x, -1.75), 1, 0.03, "%g", x);
    }
}

Test(captured_light, an_even_sky_has_no_sun)
{
    struct cloud cloud = photographed((struct v3){1, 1, 1}, (struct v3){0, 0, 0});
    struct rig_scene scene = rig_upload(&cloud);
    expect_pattern_alone(measure_floor(&scene, "mode=base_color"), "base colour");
    struct captured_sun sun;
    cr_expect(renderer_captured_sun(rig_renderer(), scene.gpu, &sun) && !sun.found);
}

/* A capture of the shapes' own colours, with no shading at all. */
static struct rig_scene upload_unshaded(struct shapes shapes, double spacing)
{
    struct cloud cloud = shapes_cloud(shapes, spacing);
    cloud.header.has_normals = cloud.header.has_materials = false;
    for (struct splat *splat = cloud.splats; splat < cloud.splats + cloud.header.count; splat++) {
        const float *base = splat->base_color;
        splat_paint(splat, srgb_encode(base[0]), srgb_encode(base[1]), srgb_encode(base[2]));
    }
    return rig_upload(&cloud);
}

/* The log of the ratio of red, between stripes along z and those next to them, round (0, z). */
static double stripe_contrast(const struct rig_scene *scene, double z)
{
    struct image image = rig_draw(scene,
                                  "mode=base_color&format=npy&width=4&height=1&samples=4&"
                                  "lens=orthographic&fx=50&yaw=0&pitch=90deg&distance=7&"
                                  "target=0,0,%g",
                                  z);
    double logs[4];
    for (uint32_t x = 0; x < 4; x++)
        logs[x] = log(picture_at(&image, x, 0, 0));
    /* The weights cancel any slope and curvature of the shading. */
    return fabs(logs[0] - 3 * logs[1] + 3 * logs[2] - logs[3]) / 4;
}

Test(captured_light, faint_marks_are_shading_only_where_they_keep_the_hue_and_the_surface_bends)
{
    const struct shape bead[] = {{{0, 0, 0}, .half = {{0, 0, 0.6}, {0.6, 0, 0}}},
                                 {{0, 0.07, 0}, .radius = 0.07}};
    for (int is_red = 0; is_red < 2; is_red++) {
        struct cloud cloud = shapes_cloud(SHAPES(bead), 0.008);
        cloud.header.has_normals = cloud.header.has_materials = false;
        for (uint32_t i = 0; i < cloud.header.count; i++) {
            bool is_marked = (int)floorf(50 * cloud.splats[i].position[0]) % 2;
            double red = srgb_encode(is_marked ? 0.35 : 0.5),
                   rest = is_red ? srgb_encode(0.5) : red;
            splat_paint(&cloud.splats[i], red, rest, rest);
        }
        struct rig_scene scene = rig_upload(&cloud);
        double on_floor = stripe_contrast(&scene, 0.35),
               kept = stripe_contrast(&scene, 0) / on_floor;
        cr_expect_gt(on_floor, log(0.5 / 0.35) / 2); /* the splats blur the rest */
        cr_expect(is_red ? kept > 2.0 / 3 : kept < 1.0 / 3, "the bead keeps %g", kept);
    }
}

Test(captured_light, a_bright_figure_over_dark_ground_is_not_taken_for_a_low_sun)
{
    struct rig_scene scene = rig_load(fixture_shared("bench/scans/playbot/meta.json"));
    rig_draw(&scene, "mode=base_color&width=16");
    struct captured_sun sun;
    cr_assert(renderer_captured_sun(rig_renderer(), scene.gpu, &sun));
    cr_expect_not(sun.found, "at an elevation of %g", sun.elevation);
}

Test(captured_light, a_terminator_fades_where_a_stored_material_s_is_sharp)
{
    const struct shape ball[] = {{{0, 0, 0}, .radius = 1, .base = {0.5, 0.5, 0.5}}};
    struct cloud cloud = shapes_cloud(SHAPES(ball), 0.05);
    struct rig_scene scenes[] = {rig_upload(&cloud), upload_unshaded(SHAPES(ball), 0.05)};
    for (int is_capture = 0; is_capture < 2; is_capture++) {
        struct image lit = rig_draw(&scenes[is_capture],
                                    "width=81&height=81&lens=orthographic&fx=40&yaw=0&pitch=0&"
                                    "target=0,0,0&format=npy&mode=diffuse&base_color=ffffff&"
                                    "bounces=0&azimuth=90deg&elevation=0");
        /* The cosine is x. Its mean over 0.2 each way is 0.05 at the terminator. */
        double per_cosine = picture_at(&lit, 60, 40, 0) / 0.5;
        double cosine = picture_at(&lit, 40, 40, 0) / per_cosine;
        cr_expect_float_eq(cosine, is_capture ? 0.05 : 0, 0.015, "%g", cosine);
        cr_expect_eq(picture_at(&lit, 28, 40, 0), 0);
    }
}

Test(captured_light, stored_materials_are_left_alone_but_may_be_scaled)
{
    struct cloud cloud = shapes_cloud(SHAPES(yard), 0.08);
    struct rig_scene scene = rig_upload(&cloud);
    struct floor_means stored = measure_floor(&scene, "mode=base_color");
    struct floor_means scaled = measure_floor(&scene, "mode=base_color&albedo_scale=0.5,1,3");
    const double expected[2][3] = {{0.6, 0.55, 0.5}, {0.3, 0.55, 1}};
    for (int c = 0; c < 3; c++) {
        cr_expect_float_eq(stored.values[0][0][c], expected[0][c], 0.01);
        cr_expect_float_eq(scaled.values[0][0][c], expected[1][c], 0.01);
    }
    const char *coat = "mode=specular&shadows=false&roughness=0.5&specular=";
    double whole = measure_floor(&scene, scratch_text("%s1", coat)).values[1][1][0];
    cr_expect_gt(whole, 1e-3);
    cr_expect_float_eq(measure_floor(&scene, scratch_text("%s0.25", coat)).values[1][1][0],
                       whole / 4, whole / 100);
}

/* Walls, a floor and a ceiling, and last some furniture. */
static const struct shape room[] = {
    {{0, -1, 0}, .half = {{0, 0, 1.5}, {2, 0, 0}}},
    {{0, 1, 0}, .half = {{2, 0, 0}, {0, 0, 1.5}}},
    {{0, 0, -1.5}, .half = {{2, 0, 0}, {0, 1, 0}}},
    {{0, 0, 1.5}, .half = {{0, 1, 0}, {2, 0, 0}}},
    {{-2, 0, 0}, .half = {{0, 1, 0}, {0, 0, 1.5}}},
    {{2, 0, 0}, .half = {{0, 0, 1.5}, {0, 1, 0}}},
    {{-0.7, -0.5, -0.4}, .radius = 0.5},
    {{0.6, -0.6, -0.6}, .radius = 0.4},
};

Test(captured_light, a_room_s_ceiling_lets_light_in_but_a_box_s_lid_does_not)
{
    for (size_t furniture = 0; furniture <= 2; furniture += 2) {
        struct cloud cloud = shapes_cloud((struct shapes){room, 6 + furniture}, 0.1);
        cloud.header.has_normals = cloud.header.has_materials = false;
        struct rig_scene scene = rig_upload(&cloud);
        struct image open = rig_draw(&scene, "mode=occlusion&format=npy&width=9&height=9&fov=0.3&"
                                             "target=0,-1,0.6&pitch=1.2&distance=1");
        double share = picture_at(&open, 4, 4, 0);
        cr_expect(furniture ? share > 0.3 : share < 0.01, "%g of the sky is open", share);
    }
}

Test(captured_light, a_roof_over_one_side_is_no_ceiling)
{
    struct shape porch[COUNT_OF(room) + 2];
    memcpy(porch, room, sizeof room);
    porch[1] = (struct shape){{1, 1, 0}, .half = {{1, 0, 0}, {0, 0, 1.5}}};
    porch[COUNT_OF(room)] = porch[COUNT_OF(room) + 1] = porch[1]; /* as thick as a trained one */
    struct cloud cloud = shapes_cloud(SHAPES(porch), 0.1);
    cloud.header.has_normals = cloud.header.has_materials = false;
    cr_expect_eq(rig_upload(&cloud).info.headroom, 0);
}
