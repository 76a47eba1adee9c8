#include <criterion/criterion.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/scene.h"
#include "tests/support/fixture.h"
#include "tests/support/random.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_reading.h"

TestSuite(scene_up, .timeout = 120);

enum { SPLATS = 6000 };

static struct splat items[SPLATS];
static struct splat_list list = {.items = items};
static struct m3 to_file;
static uint64_t random_state;

static void start(struct v3 up, uint64_t seed)
{
    list.count = 0;
    to_file = m3_transpose(m3_upright(up));
    random_state = seed;
}

static double between(double least, double most)
{
    return random_between(&random_state, least, most);
}

/* A disc in the upright frame, whose brightness gains `light` times its normal's height. */
static void add(struct v3 at, struct v3 normal, double light)
{
    float dc = (float)(light * normal.y + between(-0.2, 0.2));
    at = m3_apply(to_file, at);
    normal = m3_apply(to_file, normal);
    normal = v3_scale(normal, normal.z < 0 ? -1 : 1);
    items[list.count++] = (struct splat){.position = {at.x, at.y, at.z},
                                         .scale = {0.03F, 0.03F, 0.002F},
                                         .rotation = {1 + normal.z, -normal.y, normal.x, 0},
                                         .opacity = 0.9F,
                                         .dc = {dc, dc, dc}};
}

static void add_ball(struct v3 centre, double radius, int count, double light)
{
    for (int i = 0; i < count; i++) {
        struct v3 normal = v3_from_angles(between(0, 2 * M_PI), asin(between(-1, 1)));
        add(v3_add(centre, v3_scale(normal, radius)), normal, light);
    }
}

static void add_yard(double light)
{
    for (int i = 0; i < SPLATS / 2; i++)
        add((struct v3){between(-1, 1), 0, between(-1, 1)}, (struct v3){0, 1, 0}, 0);
    for (int i = 0; i < 3; i++)
        add_ball((struct v3){between(-0.6, 0.6), 0.3, between(-0.6, 0.6)}, 0.3, SPLATS / 6, light);
}

static struct scene_info info_of(const char *path)
{
    struct scene *scene = load_path(path);
    struct scene_info info = *scene_info(scene);
    scene_destroy(scene);
    return info;
}

static struct v3 up_of(const char *path)
{
    struct scene_info info = info_of(path);
    return v3_load(info.header.up);
}

static const char *save_as_ply(const char *comments)
{
    struct bytes file =
        write_ply(&list, &(struct ply_recipe){.properties = PLY_PLAIN, .comments = comments});
    const char *path = scratch_write("a.ply", file.data, file.size);
    bytes_free(&file);
    return path;
}

static struct v3 up_as_ply(const char *comments)
{
    return up_of(save_as_ply(comments));
}

Test(scene_up, a_ground_with_lit_things_on_it_gives_up_in_any_direction)
{
    for (uint64_t seed = 0; seed < 12; seed++) {
        random_state = seed;
        struct v3 up = v3_from_angles(between(0, 2 * M_PI), asin(between(-1, 1)));
        start(up, seed);
        add_yard(1);
        cr_expect_gt(v3_dot(up_as_ply(NULL), up), cos(0.06), "seed %d", (int)seed);
    }
    start((struct v3){0, 0, 1}, 1);
    add_yard(1);
    cr_expect_eq(up_as_ply(NULL).z, 1);
}

Test(scene_up, light_from_above_or_a_ground_or_a_base_alone_turns_a_scene_over)
{
    const struct v3 up = {0, 1, 0};
    start(up, 1);
    add_ball((struct v3){0}, 0.5, SPLATS, 1);
    cr_expect_eq(up_as_ply(NULL).y, 1);
    start(up, 2);
    add_yard(0);
    cr_expect_eq(up_as_ply(NULL).y, 1);
    start(up, 3);
    for (int i = 0; i < SPLATS; i++) { /* a leaning cone */
        double height = 1 - sqrt(between(0, 1));
        struct v3 out = v3_from_angles(between(0, 2 * M_PI), 0);
        add(v3_add(v3_scale(out, 0.5 * (1 - height)), (struct v3){0.3 * height, height, 0}), out,
            0);
    }
    cr_expect_eq(up_as_ply(NULL).y, 1);
}

Test(scene_up, the_habit_holds_without_clear_signs_and_a_stated_up_always_does)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        start((struct v3){0, 1, 0}, seed);
        add_ball((struct v3){0}, 0.5, 600 + 600 * (int)seed, 0);
        cr_expect_eq(up_as_ply(NULL).y, -1, "seed %d", (int)seed);
    }
    start((struct v3){0, 0, -1}, 1);
    add_yard(0); /* as much a wall as a ground */
    cr_expect_eq(fabs(up_as_ply(NULL).y), 1);
    start((struct v3){0, 1, 0}, 1);
    add_yard(1);
    cr_expect_eq(up_as_ply("comment Vertical axis: z\n").z, 1);
}

/* The digest is the scene's version, and so a part of every ETag. */
Test(scene_up, stating_the_habit_against_the_signs_changes_the_digest)
{
    start((struct v3){0, 1, 0}, 1);
    add_yard(1);
    struct scene_info judged = info_of(save_as_ply(NULL));
    struct scene_info stated = info_of(save_as_ply("comment Vertical axis: 0 -1 0\n"));
    cr_expect_eq(judged.header.up[1], 1);
    cr_expect_eq(stated.header.up[1], -1);
    cr_expect_neq(judged.digest, stated.digest);
}

Test(scene_up, real_scenes_open_upright)
{
    static const struct {
        const char *name;
        int y;
    } scenes[] = {
        {"data/splats/angel.sog", -1},
        {"data/splats/spot_10k.splat", -1},
        {"data/splats/train-1000.ply", -1},
        {"data/more/angel.compressed.ply", 1},
        {"data/more/biker.spz", 1},
        {"data/more/dreamgaussian.ply", 1},
        {"data/more/playbot-lod3/meta.json", -1},
        {"data/same-scene/skull20k.ply", -1},
        {"data/same-scene/skull20k.v4.spz", -1},
        {"data/same-scene/skull20k.glb", 1},
        {"bench/scans/plant.splat", -1},
        {"bench/scans/guitar.compressed.ply", -1},
        {"truth/captures/statue.spz", 1},
        {"truth/captures/terrace.spz", 1},
        {"truth/captures/chess.spz", 1},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        cr_expect_eq(up_of(fixture_shared(scenes[i].name)).y, scenes[i].y, "%s", scenes[i].name);
}
