/* Several scenes in one frame, against the same splats in one scene. */
#include <criterion/criterion.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/fixture.h"
#include "tests/support/pictures.h"
#include "tests/support/rig.h"
#include "tests/support/scratch.h"
#include "tests/support/shapes.h"

TestSuite(objects, .init = rig_open, .fini = rig_close, .timeout = 600);

#define VIEW "width=160&height=120&fov=0.7&distance=5&yaw=0.5&pitch=0.5&target=0,0,0&near=0.1"
#define IN_PLACE "\"matrix\":[1,0,0,0,0,1,0,0,0,0,1,0]"
/* A quarter turn about +Y, a half of the size, and a shift: what move() does. */
#define MOVED "\"matrix\":[0,0,0.5,0.6,0,0.5,0,0.2,-0.5,0,0,0]"

static struct cloud joined(struct cloud first, struct cloud second)
{
    uint32_t count = first.header.count;
    struct cloud both = cloud_blank(count + second.header.count);
    memcpy(both.splats, first.splats, count * sizeof *both.splats);
    memcpy(both.splats + count, second.splats, second.header.count * sizeof *both.splats);
    both.header = first.header;
    both.header.count += second.header.count;
    return both;
}

static void turn_quarter(float v[3])
{
    float x = v[0];
    v[0] = v[2];
    v[2] = -x;
}

/* It leaves the harmonics as they are. */
static void move(struct cloud cloud)
{
    for (struct splat *splat = cloud.splats; splat < cloud.splats + cloud.header.count; splat++) {
        turn_quarter(splat->position);
        turn_quarter(splat->normal);
        for (int i = 0; i < 3; i++) {
            splat->position[i] = splat->position[i] / 2 + (float[]){0.6F, 0.2F, 0}[i];
            splat->scale[i] /= 2;
        }
        const float *q = splat->rotation;
        const float turned[] = {q[0] - q[2], q[1] + q[3], q[2] + q[0], q[3] - q[1]};
        memcpy(splat->rotation, turned, sizeof turned);
    }
}

static struct rig_scene staged(struct cloud main, struct cloud object)
{
    struct rig_scene scene = rig_upload(&main), *other = fixture_alloc(sizeof *other);
    *other = rig_upload(&object);
    scene.others = other;
    return scene;
}

static void expect_as_merged(const struct rig_scene *scene, const char *fields,
                             const struct rig_scene *merged, double least_psnr, const char *query)
{
    struct image found = rig_draw(scene, "%s&objects=[{\"scene\":\"0\",%s}]", query, fields);
    struct image expected = rig_draw(merged, "%s", query);
    expect_picture(&found, &expected, least_psnr, query);
    struct image alone = rig_draw(scene, "%s", query);
    cr_expect_lt(picture_psnr(&alone, &expected), least_psnr - 8, "%s hides the object", query);
}

Test(objects, two_clouds_are_sorted_splat_by_splat_in_every_kind_of_layer)
{
    struct cloud main = cloud_random(2000, 0.15, 1), object = cloud_random(1500, 0.3, 2);
    main.header.has_normals = main.header.has_materials = true;
    object.header.has_normals = object.header.has_materials = true;
    struct rig_scene scene = staged(main, object);
    move(object);
    struct cloud both = joined(main, object);
    struct rig_scene merged = rig_upload(&both);
    static const char *const queries[] = {
        VIEW "&mode=captured",
        VIEW "&mode=captured&lens=fisheye",
        VIEW "&mode=depth&format=npy",
        VIEW "&mode=normal_map",
        VIEW "&mode=metallic",
        VIEW "&shadows=false",
        VIEW "&shadows=false&shading=splat&roughness=0.5&base_color=80c040",
        /* So wide that it is drawn in regions, pass by pass. */
        "width=8192&height=8&fx=9000&distance=5&target=0.6,0,0&mode=captured&samples=2",
    };
    for (size_t i = 0; i < COUNT_OF(queries); i++)
        expect_as_merged(&scene, MOVED, &merged, 48, queries[i]);
}

Test(objects, an_object_has_its_own_harmonics_encoding_and_kind_of_splat)
{
    struct cloud unseen = cloud_blank(1), object = cloud_random(800, 0.2, 3);
    splat_place(unseen.splats, (struct v3){0, 50, 0}, 0.01);
    object.header.sh_degree = 3;
    struct rig_scene alone = rig_upload(&object);
    unseen.header.surfels = true;
    struct rig_scene among_surfels = staged(unseen, object);
    expect_as_merged(&among_surfels, IN_PLACE, &alone, 55, VIEW "&mode=captured");
    expect_as_merged(&among_surfels, IN_PLACE, &alone, 55, VIEW "&mode=depth&format=npy");

    /* Turned a quarter, and seen from a quarter further round. */
    const char *view = "width=160&height=120&fov=0.7&distance=5&pitch=0.5&target=0,0,0&near=0.1";
    struct image turned = rig_draw(
        &among_surfels,
        "%s&yaw=90deg&objects=[{\"scene\":\"0\",\"matrix\":[0,0,1,0,0,1,0,0,-1,0,0,0]}]", view);
    struct image expected = rig_draw(&alone, "%s&yaw=0", view);
    expect_picture(&turned, &expected, 55, "turned");

    struct cloud ball = cloud_sphere(2000);
    for (uint32_t i = 0; i < ball.header.count; i++)
        splat_paint(&ball.splats[i], 0.2, 0.5, 0.05);
    ball.header.surfels = ball.header.linear_color = true;
    unseen.header.surfels = false;
    struct rig_scene linear = rig_upload(&ball), among_encoded = staged(unseen, ball);
    expect_as_merged(&among_encoded, IN_PLACE, &linear, 35, VIEW "&mode=captured");
}

static const struct shape floor_and_ball[] = {
    {{0, -0.5, 0}, .half = {{0, 0, 1.5}, {1.5, 0, 0}}, .base = {0.7, 0.7, 0.7}, .roughness = 0.8},
    {{-0.6, -0.1, 0}, .radius = 0.4, .base = {0.9, 0.9, 0.9}, .roughness = 0.1, .metallic = 1},
};
static const struct shape red_ball = {
    {0, -0.4, 0}, .radius = 1, .base = {0.8, 0.05, 0.05}, .roughness = 0.6};

#define LIGHT "&azimuth=1.5&elevation=0.7&shadow_range=3"

Test(objects, they_shadow_light_and_mirror_one_another)
{
    struct cloud main = shapes_cloud((struct shapes){floor_and_ball, 2}, 0.05);
    struct cloud object = shapes_cloud((struct shapes){&red_ball, 1}, 0.1);
    struct rig_scene scene = staged(main, object);
    move(object);
    struct cloud both = joined(main, object);
    struct rig_scene merged = rig_upload(&both);
    expect_as_merged(&scene, MOVED, &merged, 36, VIEW LIGHT);
    expect_as_merged(&scene, MOVED, &merged, 36, VIEW LIGHT "&mode=indirect&exposure=2");

    /* Its own material shows on it and in the light that it throws, and nowhere else. */
    for (uint32_t i = main.header.count; i < both.header.count; i++)
        memcpy(both.splats[i].base_color, (float[]){0, 1, 0}, sizeof(float[3]));
    merged = rig_upload(&both);
    const char *green = MOVED ",\"base_color\":\"00ff00\"";
    expect_as_merged(&scene, green, &merged, 36, VIEW LIGHT "&mode=indirect&exposure=2");
    expect_as_merged(&scene, green, &merged, 36, VIEW LIGHT "&roughness=0.7");
}

Test(objects, one_that_is_far_away_leaves_the_light_as_it_was)
{
    struct cloud cloud = shapes_cloud((struct shapes){floor_and_ball, 2}, 0.1);
    struct rig_scene scene = staged(cloud, cloud);
    struct image alone = rig_draw(&scene, VIEW LIGHT "&mode=shadow");
    struct image found = rig_draw(
        &scene, VIEW LIGHT "&mode=shadow&objects=[{\"scene\":\"0\",\"position\":[0,0,1e4]}]");
    expect_picture(&found, &alone, 36, "beside a far object");
}

/* The pixel that a point of the world falls on. */
static double value_at(const struct image *image, const struct frame *frame, struct v3 point)
{
    const struct frame_camera *camera = &frame->camera;
    struct v3 seen = m3_apply(m3_load(camera->axes), v3_sub(point, v3_load(camera->eye)));
    return picture_at(image, (uint32_t)(camera->cx + camera->fx * seen.x / seen.z),
                      (uint32_t)(camera->cy + camera->fy * seen.y / seen.z), 0);
}

Test(objects, one_stands_upright_on_its_base_and_turns_with_the_scene)
{
    /* With +Z up: a ball on the ground, and a small one that points along +X. */
    static const struct shape figure[] = {{{7, 7, 1}, .radius = 1},
                                          {{8.2, 7, 1.5}, .radius = 0.35}};
    struct cloud object = shapes_cloud((struct shapes){figure, 2}, 0.05);
    v3_store(object.header.up, (struct v3){0, 0, 1});
    struct rig_scene scene = staged(shapes_cloud((struct shapes){floor_and_ball, 1}, 0.05), object);
    const char *stood = "objects=[{\"scene\":\"0\",\"position\":[0.5,-0.5,0],\"yaw\":\"90deg\","
                        "\"scale\":0.5}]";
    struct image found = rig_draw(&scene, VIEW "&mode=depth&format=npy&%s", stood);
    struct image expected =
        rig_draw(&scene, VIEW "&mode=depth&format=npy&objects=[{\"scene\":\"0\","
                              "\"matrix\":[0,-0.5,0,4,0,0,0.5,-0.5,-0.5,0,0,3.5]}]");
    expect_picture(&found, &expected, 33, "stood");

    const char *above = "width=100&height=100&distance=6&pitch=90deg&target=0,0,0&mode=object";
    struct frame frame = rig_frame(&scene, "%s", above);
    struct image turned = rig_draw(&scene, "%s&time=0.25&%s", above, stood);
    cr_expect_eq(value_at(&turned, &frame, (struct v3){0, 0, -0.5}), 2);
    cr_expect_eq(value_at(&turned, &frame, (struct v3){-0.6, 0.25, -0.5}), 2);
    cr_expect_eq(value_at(&turned, &frame, (struct v3){0.5, -0.5, 0.3}), 1);
}

Test(objects, one_with_no_position_stands_on_top_of_the_floor)
{
    const struct shape slab[] = {floor_and_ball[0],
                                 {{0, -0.7, 1.5}, .half = {{1.5, 0, 0}, {0, 0.2, 0}}},
                                 {{1, 0, -1}, .radius = 0.5}};
    struct rig_scene scene = staged(shapes_cloud((struct shapes){slab, 3}, 0.05),
                                    shapes_cloud((struct shapes){&red_ball, 1}, 0.1));
    const char *view = "width=100&height=100&distance=6&pitch=0&yaw=0&target=0,0,0&mode=object";
    struct frame frame = rig_frame(&scene, "%s", view);
    struct image found = rig_draw(&scene, "%s&objects=[{\"scene\":\"0\",\"scale\":0.5}]", view);
    cr_expect_eq(value_at(&found, &frame, (struct v3){0, 0.4, 0}), 2);
    cr_expect_eq(value_at(&found, &frame, (struct v3){0, 0.7, 0}), 0);
}

Test(objects, the_scene_that_shows_most_is_named_and_not_the_nearest)
{
    /* Veils of one wide splat each, from the eye's side, and the main scene's behind them. */
    struct cloud veil = cloud_blank(1), wall = cloud_blank(1);
    splat_place(wall.splats, (struct v3){0, 0, -1}, 0.3);
    splat_place(veil.splats, (struct v3){0, 0, 0}, 0.3);
    veil.splats->opacity = 0.2F;
    struct rig_scene others[2] = {rig_upload(&veil)}, scene = rig_upload(&wall);
    veil.splats->opacity = 0.6F;
    others[1] = rig_upload(&veil);
    scene.others = others;
    const char *view = "width=33&height=33&distance=5&pitch=0&target=0,0,0&mode=object";
    const char *faint = "{\"scene\":\"0\",\"position\":[0,0,1]}";
    const char *strong = "{\"scene\":\"1\",\"position\":[0,0,0]}";
    struct image image = rig_draw(&scene, "%s&objects=[%s]", view, faint);
    cr_expect_eq(picture_at(&image, 16, 16, 0), 1);
    cr_expect_eq(picture_at(&image, 0, 0, 0), 0);
    /* Shares of 0.2, 0.48 and 0.32: none has a majority. */
    static const char *const outputs[] = {"", "&bits=16", "&format=npy", "&samples=2"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        image = rig_draw(&scene, "%s%s&objects=[%s,%s]", view, outputs[i], faint, strong);
        cr_expect_eq(picture_at(&image, 16, 16, 0), 3, "%s", outputs[i]);
    }
}

Test(objects, the_most_that_a_frame_takes_are_each_drawn_and_each_cast)
{
    struct cloud ball = cloud_sphere(600);
    struct rig_scene scene = staged(shapes_cloud((struct shapes){floor_and_ball, 1}, 0.05), ball);
    const char *list = "";
    struct v3 places[OBJECT_LIMIT];
    for (int i = 0; i < OBJECT_LIMIT; i++) {
        int column = i % 8, row = i / 8;
        places[i] = (struct v3){0.35 * column - 1.2, -0.5, 0.35 * row - 1.2};
        list = scratch_text("%s%s{\"scene\":\"0\",\"position\":[%g,-0.5,%g],\"scale\":0.08}", list,
                            i ? "," : "", places[i].x, places[i].z);
    }
    const char *above = "width=200&height=200&lens=orthographic&fx=60&pitch=90deg&distance=5";
    struct image numbers =
        rig_draw(&scene, "%s&target=0,0,0&mode=object&objects=[%s]", above, list);
    struct image lit =
        rig_draw(&scene, "%s&target=0,0,0&mode=shadow&azimuth=90deg&elevation=30deg&objects=[%s]",
                 above, list);
    for (int i = 0; i < OBJECT_LIMIT; i++) {
        uint32_t x = (uint32_t)(100 + 60 * places[i].x), y = (uint32_t)(100 + 60 * places[i].z);
        cr_expect_eq(picture_at(&numbers, x, y, 0), 2 + i);
        cr_expect_lt(picture_at(&lit, x - 9, y, 0), 30, "%d", i);
        cr_expect_gt(picture_at(&lit, x - 9, y + 10, 0), 225, "%d", i);
    }
}
