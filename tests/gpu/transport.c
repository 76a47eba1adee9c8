/* Occlusion and bounced light, held to physics. */
#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "tests/support/pacing.h"
#include "tests/support/path_tracer.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"

TestSuite(transport, .init = rig_open, .fini = rig_close, .timeout = 600);

#define MATTE(r, g, b) .base = {r, g, b}, .roughness = 0.9
#define BOX_VIEW                                                                                   \
    "width=120&height=120&fov=0.6&distance=4.6&pitch=0.25&yaw=0.2&target=0,0,0&format=npy"
#define FLOOR_VIEW "width=120&height=90&fov=0.7&distance=7&pitch=0.7&target=0,-1,0&format=npy"

/* Open at the front and the top, with a ball in it. */
static const struct shape box[] = {
    {{0, -1, 0}, .half = {{0, 0, 1}, {1, 0, 0}}, MATTE(0.8, 0.8, 0.8)},
    {{0, 0, -1}, .half = {{1, 0, 0}, {0, 1, 0}}, MATTE(0.8, 0.8, 0.8)},
    {{-1, 0, 0}, .half = {{0, 1, 0}, {0, 0, 1}}, MATTE(0.7, 0.05, 0.05)},
    {{1, 0, 0}, .half = {{0, 0, 1}, {0, 1, 0}}, MATTE(0.1, 0.6, 0.1)},
    {{0.2, -0.6, 0}, .radius = 0.4, MATTE(0.7, 0.7, 0.3)},
};

static const struct shape ball_and_floor[] = {
    {{0, 0, 0}, .radius = 1, MATTE(0.5, 0.5, 0.5)},
    {{0, -1, 0}, .half = {{0, 0, 3}, {3, 0, 0}}, MATTE(0.5, 0.5, 0.5)},
};

static struct rig_scene under_white(struct shapes shapes, double spacing)
{
    struct cloud cloud = shapes_cloud(shapes, spacing);
    struct rig_scene scene = rig_upload(&cloud);
    scene.env = rig_builtin_env("white");
    return scene;
}

static struct shape_hit seen_at(struct shapes shapes, const struct frame *frame, double x, double y)
{
    return shapes_trace(shapes, v3_load(frame->camera.eye), camera_ray(frame, x + 0.5, y + 0.5));
}

/* Splats blur an outline, so only pixels well inside one shape are compared. */
static bool is_inside_a_shape(struct shapes shapes, const struct frame *frame, uint32_t x,
                              uint32_t y)
{
    const struct shape *shape = seen_at(shapes, frame, x, y).shape;
    for (int i = 0; i < 8 && shape; i++)
        if (seen_at(shapes, frame, x + 4 * cos(i * M_PI / 4), y + 4 * sin(i * M_PI / 4)).shape !=
            shape)
            return false;
    return shape != NULL;
}

/* Of all channels: the summed difference, and the summed signed difference, over the true sum. */
static void expect_path_traced(const struct rig_scene *scene, const char *light)
{
    struct frame frame = rig_frame(scene, BOX_VIEW "&%s", light);
    struct image found = rig_draw(scene, BOX_VIEW "&%s", light);
    double error = 0, bias = 0, total = 0;
    for (uint32_t y = 2; y < found.height; y += 7)
        for (uint32_t x = 2; x < found.width; x += 7) {
            if (!is_inside_a_shape(SHAPES(box), &frame, x, y))
                continue;
            double expected[3];
            v3_store(expected,
                     path_trace(SHAPES(box), &frame, camera_ray(&frame, x + 0.5, y + 0.5), 1500));
            for (unsigned c = 0; c < 3; c++) {
                double difference =
                    picture_at(&found, x, y, c) / picture_at(&found, x, y, 3) - expected[c];
                error += fabs(difference);
                bias += difference;
                total += expected[c];
            }
        }
    cr_log_info("%s: error %.1f%%, bias %.1f%%", light, 100 * error / total, 100 * bias / total);
    cr_expect(total > 10 && error < 0.06 * total && fabs(bias) < 0.03 * total,
              "%s: error %g and bias %g of %g", light, error, bias, total);
}

Test(transport, a_box_agrees_with_a_path_tracer_under_every_kind_of_light)
{
    static const char *const lights[] = {
        "env=white",
        "env=white&bounces=0",
        "azimuth=-0.5&elevation=0.8",
        "azimuth=-0.5&elevation=0.8&bounces=1",
        "azimuth=0.6&elevation=0.7&light_size=20deg",
        "lights=[{\"type\":\"point\",\"position\":[-0.4,0.4,0.2],\"intensity\":2}]",
        "lights=[{\"type\":\"point\",\"position\":[-1,3,4],\"intensity\":60}]",
        "lights=[{\"type\":\"spot\",\"position\":[0,1.5,1.5],\"target\":[0,-1,0],\"outer_angle\":0."
        "5,\"intensity\":20}]",
        "lights=[{\"type\":\"area\",\"position\":[-0.3,1.2,1],\"target\":[0,-1,0],\"size\":[1,0.6],"
        "\"intensity\":9}]",
    };
    struct rig_scene scene = under_white(SHAPES(box), 0.03);
    for (size_t i = 0; i < COUNT_OF(lights); i++)
        expect_path_traced(&scene, lights[i]);

    const char *sun = BOX_VIEW "&azimuth=-0.5&elevation=0.8";
    struct image all = rig_draw(&scene, "%s", sun), direct = rig_draw(&scene, "%s&bounces=0", sun);
    struct image indirect = rig_draw(&scene, "%s&mode=indirect", sun);
    cr_expect_gt(picture_at(&indirect, 60, 50, 0), 0.05);
    for (uint32_t i = 0; i < all.width * all.height; i++) {
        uint32_t x = i % all.width, y = i / all.width;
        cr_assert_float_eq(picture_at(&direct, x, y, 0) + picture_at(&indirect, x, y, 0),
                           picture_at(&all, x, y, 0), 1e-4);
    }
}

Test(transport, a_white_furnace_stays_white)
{
    struct rig_scene scene = under_white(SHAPES(box), 0.04);
    const char *furnace = BOX_VIEW "&env=white&base_color=ffffff&roughness=0.5";
    struct frame frame = rig_frame(&scene, "%s", furnace);
    struct image lit = rig_draw(&scene, "%s", furnace);
    struct image direct = rig_draw(&scene, "%s&bounces=0", furnace);
    double darkest = 1;
    for (uint32_t i = 0; i < lit.width * lit.height; i++) {
        uint32_t x = i % lit.width, y = i / lit.width;
        if (!is_inside_a_shape(SHAPES(box), &frame, x, y))
            continue;
        darkest = fmin(darkest, picture_at(&direct, x, y, 1));
        /* The material itself gains up to 4% at a slant. */
        cr_assert_float_eq(picture_at(&lit, x, y, 1) / picture_at(&lit, x, y, 3), 1, 0.06,
                           "%g at %u, %u", picture_at(&lit, x, y, 1), x, y);
    }
    cr_expect_lt(darkest, 0.3);
}

Test(transport, a_convex_body_does_not_shadow_itself)
{
    struct shapes ball = {ball_and_floor, 1};
    struct rig_scene scene = under_white(ball, 0.05);
    scene.env = rig_builtin_env("studio");
    const char *view = "width=96&height=96&format=npy&env=studio&azimuth=1.3&elevation=0.3";
    struct image open = rig_draw(&scene, "%s&mode=occlusion", view);
    struct image with = rig_draw(&scene, "%s", view),
                 without = rig_draw(&scene, "%s&shadows=false", view);
    struct frame frame = rig_frame(&scene, "%s", view);
    unsigned compared = 0;
    for (uint32_t i = 0; i < open.width * open.height; i++) {
        uint32_t x = i % open.width, y = i / open.width;
        if (!is_inside_a_shape(ball, &frame, x, y))
            continue;
        compared++;
        cr_assert_gt(picture_at(&open, x, y, 0), 0.995, "at %u, %u", x, y);
        cr_assert_float_eq(picture_at(&with, x, y, 1), picture_at(&without, x, y, 1), 0.01,
                           "at %u, %u", x, y);
    }
    cr_expect_gt(compared, 1000);
}

/* A ball of radius r takes (r / d)^2 cos(angle) of the sky from a point d from its centre. */
static void expect_darkening(const struct frame *frame, const struct image *image, unsigned channel,
                             bool shows_the_share_taken)
{
    double most = 0;
    for (uint32_t i = 0; i < image->width * image->height; i++) {
        uint32_t x = i % image->width, y = i / image->width;
        struct shape_hit hit = seen_at(SHAPES(ball_and_floor), frame, x, y);
        if (hit.shape != &ball_and_floor[1] ||
            !is_inside_a_shape(SHAPES(ball_and_floor), frame, x, y))
            continue;
        double taken = pow(v3_length(hit.point), -3), found = picture_at(image, x, y, channel);
        most = fmax(most, taken);
        cr_assert_float_eq(shows_the_share_taken ? found : 1 - found, taken, 0.01 + 0.08 * taken,
                           "%g, not %g, at %u, %u", found, taken, x, y);
    }
    cr_expect_gt(most, 0.4);
}

Test(transport, a_ball_darkens_a_floor_and_the_ground_as_the_formula_says)
{
    struct rig_scene scene = under_white(SHAPES(ball_and_floor), 0.05);
    struct frame frame = rig_frame(&scene, FLOOR_VIEW);
    struct image open = rig_draw(&scene, FLOOR_VIEW "&mode=occlusion&shadow_range=9");
    expect_darkening(&frame, &open, 0, false);

    struct rig_scene ball = under_white((struct shapes){ball_and_floor, 1}, 0.08);
    const char *ground = FLOOR_VIEW "&env=white&ground=true&background=transparent";
    struct image full = rig_draw(&ball, "%s&ground_opacity=1", ground),
                 usual = rig_draw(&ball, "%s", ground);
    expect_darkening(&frame, &full, 3, true);
    cr_expect_float_eq(picture_at(&usual, 60, 62, 3), 0.7 * picture_at(&full, 60, 62, 3), 1e-4);
}

Test(transport, a_mirror_shows_its_neighbour_and_the_sky_behind_it)
{
    const struct shape shapes[] = {
        {{0, 0, 0}, .radius = 0.6, MATTE(0.8, 0.05, 0.05)},
        {{0, -1, 0},
         .half = {{0, 0, 2}, {2, 0, 0}},
         .base = {1, 1, 1},
         .roughness = 0.05,
         .metallic = 1},
    };
    struct rig_scene scene = under_white(SHAPES(shapes), 0.06);
    struct frame frame = rig_frame(&scene, FLOOR_VIEW);
    struct image image = rig_draw(&scene, FLOOR_VIEW "&env=white");
    unsigned counts[2] = {0};
    for (uint32_t i = 0; i < image.width * image.height; i++) {
        uint32_t x = i % image.width, y = i / image.width;
        struct shape_hit hit = seen_at(SHAPES(shapes), &frame, x, y);
        if (hit.shape != &shapes[1] || !is_inside_a_shape(SHAPES(shapes), &frame, x, y))
            continue;
        struct v3 ray = camera_ray(&frame, x + 0.5, y + 0.5);
        double miss =
            v3_length(v3_cross(hit.point, (struct v3){ray.x, -ray.y, ray.z})) - shapes[0].radius;
        if (fabs(miss) < 0.08)
            continue;
        counts[miss > 0]++;
        double red = picture_at(&image, x, y, 0), green = picture_at(&image, x, y, 1);
        cr_assert(miss > 0 ? green > 0.95 : red > 0.55 && green < 0.15, "%g, %g at %u, %u", red,
                  green, x, y);
    }
    cr_expect(counts[0] > 100 && counts[1] > 1000, "%u, %u", counts[0], counts[1]);
}

Test(transport, the_light_belongs_to_the_scene)
{
    struct rig_scene scene = under_white(SHAPES(ball_and_floor), 0.1);
    const char *pose =
        "pose=1,0,0,0,0,-0.8,-0.6,3,0,0.6,-0.8,5&fx=90&format=npy&env=white&intensity=2";
    struct image whole = rig_draw(&scene, "%s&width=96&height=64", pose);
    struct image aimed_away = rig_draw(&scene, "%s&width=96&height=64&target=40,0,0", pose);
    cr_expect(pictures_are_equal(&aimed_away, &whole));

    /* The ball is out of this view, and still darkens the floor. */
    struct image corner = rig_draw(&scene, "%s&width=32&height=32&cx=-16&cy=0", pose);
    struct image unshadowed =
        rig_draw(&scene, "%s&width=32&height=32&cx=-16&cy=0&shadows=false", pose);
    for (uint32_t i = 0; i < 32 * 32; i++)
        cr_assert_float_eq(picture_at(&corner, i % 32, i / 32, 0),
                           picture_at(&whole, 64 + i % 32, 32 + i / 32, 0), 0.01);
    cr_expect_lt(picture_at(&corner, 2, 6, 0), 0.95 * picture_at(&unshadowed, 2, 6, 0));
}

static double phase_ms(enum phase phase, const struct rig_scene *scene, const char *query)
{
    struct frame frame = rig_frame(scene, "width=32&height=32&format=npy&%s", query);
    struct draw_request request = {
        .frame = &frame, .scene = scene->gpu, .env = frame.params.env[0] ? scene->env : NULL};
    struct job_timing timing;
    struct image image;
    struct error err;
    cr_assert(renderer_draw(rig_renderer(), &request, &image, &timing, &err), "%s", err.message);
    image_free(&image);
    return timing.phases[phase];
}

Test(transport, a_scene_is_prepared_once_and_only_for_light)
{
    struct rig_scene scene = under_white(SHAPES(ball_and_floor), 0.2);
    cr_expect_eq(phase_ms(PHASE_PREPARE, &scene, "mode=captured"), 0);
    cr_expect_eq(phase_ms(PHASE_PREPARE, &scene, "shadows=false"), 0);
    cr_expect_gt(phase_ms(PHASE_PREPARE, &scene, "mode=combined"), 0);
    cr_expect_eq(phase_ms(PHASE_SPLAT, &scene, "elevation=1&env=white"), 0);
    static const char *const changes[] = {"azimuth=2",     "env=white", "yaw=2&target=1,2,3",
                                          "time=0.3",      "scale=2",   "roughness=0.2&bounces=2",
                                          "mode=occlusion"};
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        cr_expect_eq(phase_ms(PHASE_PREPARE, &scene, changes[i]), 0, "%s", changes[i]);
    cr_expect_gt(phase_ms(PHASE_PREPARE, &scene, "crop=-9,-9,-9,9,0,9"), 0);
}

struct watch {
    const struct gpu_scene *scene;
    double share;
    unsigned advances;
};

static bool watch_progress(void *context)
{
    struct watch *watch = context;
    double share;
    const char *task = renderer_preparing(rig_renderer(), watch->scene, &share);
    if (task && strcmp(task, "light") == 0) {
        cr_expect(share >= watch->share && share <= 1, "%g after %g", share, watch->share);
        watch->advances += share > watch->share;
        watch->share = share;
    }
    return false;
}

Test(transport, preparing_tells_how_far_it_is)
{
    /* A capture's light takes several builds. */
    struct cloud cloud = shapes_cloud(SHAPES(box), 0.1);
    cloud.header.has_materials = false;
    struct rig_scene scene = rig_upload(&cloud);
    struct frame frame = rig_frame(&scene, "width=32&height=32&mode=combined");
    struct watch watch = {.scene = scene.gpu};
    struct pacing pacing = pacing_alone(watch_progress, &watch);
    struct draw_request request = {.frame = &frame, .scene = scene.gpu, .pacing = &pacing};
    struct job_timing timing;
    struct image image;
    struct error err;
    cr_assert(renderer_draw(rig_renderer(), &request, &image, &timing, &err), "%s", err.message);
    image_free(&image);
    cr_expect_gt(watch.share, 0.95);
    /* A card does all the rays of so small a scene in one slice. */
    cr_expect_geq(watch.advances, renderer_device(rig_renderer())->is_cpu ? 5 : 3);
}

Test(transport, turning_or_enlarging_the_scene_is_moving_the_light_and_the_eye)
{
    struct rig_scene scene = under_white(SHAPES(box), 0.08);
    const char *view = "width=64&height=64&format=npy&elevation=0.7&env=white&env_intensity=0.3";
    struct image expected = rig_draw(&scene, "%s&azimuth=0.5&yaw=0.1&distance=5", view);
    struct image turned = rig_draw(&scene, "%s&time=0.25&azimuth=%.12f&yaw=%.12f&distance=5", view,
                                   0.5 + M_PI / 2, 0.1 + M_PI / 2);
    struct image larger = rig_draw(&scene, "%s&azimuth=0.5&yaw=0.1&scale=3&distance=15", view);
    expect_picture(&turned, &expected, 50, "turned");
    expect_picture(&larger, &expected, 50, "larger");
}

Test(transport, a_scene_with_nothing_in_range_is_lit_as_if_in_the_open)
{
    struct rig_scene scene = under_white((struct shapes){ball_and_floor, 1}, 0.2);
    const char *view = "width=48&height=48&format=npy&env=white&intensity=2&roughness=0.15";
    struct image found = rig_draw(&scene, "%s&shadow_range=0.01", view);
    struct image expected = rig_draw(&scene, "%s&shadows=false", view);
    expect_picture(&found, &expected, 50, "a tiny range");
    found = rig_draw(&scene, "%s&crop=5,5,5,6,6,6&ground=true&background=transparent", view);
    cr_expect(picture_is_flat(&found));
}
