/* The order of the splats and the framing of the subject. */
#include <criterion/criterion.h>
#include <math.h>
#include <sched.h>

#include "renderer/base/numbers.h"
#include "renderer/scene/scene.h"

TestSuite(scene_space, .timeout = 120);

enum { SPLATS_LIMIT = 90000 };

static struct splat splats[SPLATS_LIMIT];
static uint32_t count;

/* Each splat carries its index in its two material values. */
static void add(double x, double y, double z)
{
    splats[count] = (struct splat){.position = {(float)x, (float)y, (float)z},
                                   .scale = {0.01F, 0.01F, 0.01F},
                                   .rotation = {1},
                                   .opacity = 1,
                                   .roughness = (float)(count & 0xffff) / 65535,
                                   .metallic = (float)(count >> 16) / 65535};
    count++;
}

static void add_on_sphere(double centre_x, double radius)
{
    double y = 2 * drand48() - 1, angle = 2 * M_PI * drand48(), ring = radius * sqrt(1 - y * y);
    add(centre_x + ring * cos(angle), radius * y, ring * sin(angle));
}

static struct scene *build(double origin_x)
{
    struct splat_header header = {.format = "test",
                                  .count = count,
                                  .origin = {origin_x},
                                  .up = {0, 1, 0},
                                  .has_materials = true};
    struct error err = {0};
    struct scene *scene = scene_from_splats(&header, splats, &err);
    cr_assert_not_null(scene, "%s", err.message);
    return scene;
}

struct layout {
    uint32_t chunk_count;
    uint32_t order[SPLATS_LIMIT];
    float chunk_side[SPLATS_LIMIT], run_side[SPLATS_LIMIT]; /* by splat: the longest of its box */
};

static float longest_side(const uint32_t *indices, uint32_t length)
{
    float longest = 0;
    for (int axis = 0; axis < 3; axis++) {
        float low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < length; i++) {
            low = fminf(low, splats[indices[i]].position[axis]);
            high = fmaxf(high, splats[indices[i]].position[axis]);
        }
        longest = fmaxf(longest, high - low);
    }
    return longest;
}

static void check_chunk(uint32_t (*planes)[CHUNK_SPLATS], const struct chunk *chunk)
{
    bool sound = chunk->count > 0;
    for (uint32_t i = 0; i < CHUNK_SPLATS; i++) {
        sound &= planes[PLANE_SCALE + 1][i] >> 16 == (i < chunk->count ? 0xffff : 0);
        const float *position = splats[planes[PLANE_HARMONICS + 2][i]].position;
        for (int axis = 0; axis < 3; axis++)
            sound &= position[axis] >= chunk->low[axis] && position[axis] <= chunk->high[axis];
    }
    cr_assert(sound);
}

/* Asserts that each splat is there once, inside its chunk's box, and that the filling is clear. */
static const struct layout *lay_out(void)
{
    static struct layout layout;
    memset(&layout, 0, sizeof layout);
    struct scene *scene = build(0);
    layout.chunk_count = scene_info(scene)->chunk_count;
    static bool seen[SPLATS_LIMIT];
    memset(seen, 0, sizeof seen);
    uint32_t placed = 0, distinct = 0;
    for (uint32_t c = 0; c < layout.chunk_count; c++) {
        uint32_t planes[PLANE_HARMONICS + MATERIAL_PLANES][CHUNK_SPLATS];
        const uint32_t *indices = planes[PLANE_HARMONICS + 2];
        struct chunk chunk;
        scene_write_chunk(scene, c, planes[0], &chunk);
        check_chunk(planes, &chunk);
        cr_assert_leq(placed + chunk.count, count);
        float chunk_side = longest_side(indices, chunk.count), run_side = 0;
        for (uint32_t i = 0; i < chunk.count; i++) {
            if (i % 32 == 0)
                run_side = longest_side(indices + i, 32);
            distinct += !seen[indices[i]];
            seen[indices[i]] = true;
            layout.order[placed++] = indices[i];
            layout.chunk_side[indices[i]] = chunk_side;
            layout.run_side[indices[i]] = run_side;
        }
    }
    cr_assert_eq(distinct, count);
    scene_destroy(scene);
    return &layout;
}

Test(scene_space, every_count_gives_each_splat_once)
{
    static const uint32_t counts[] = {1, 2, 32, 33, 255, 256, 257, 700, 33000, 66000};
    srand48(1);
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        while (count < counts[i])
            add(drand48(), drand48(), drand48());
        cr_expect_leq(lay_out()->chunk_count, divide_up(count, CHUNK_SPLATS) + count / 16000);
    }
}

Test(scene_space, chunks_and_runs_stay_compact_among_sky_and_floaters)
{
    srand48(2);
    while (count < SPLATS_LIMIT) {
        if (count % 20 == 0)
            add_on_sphere(0, count % 2000 == 0 ? pow(10, 3 + 20 * drand48()) : 100);
        else
            add(drand48(), 0, drand48());
    }
    const struct layout *layout = lay_out();
    double ground = 0.95 * count, loose = 0;
    for (uint32_t i = 0; i < count; i++)
        loose += i % 20 != 0 && (layout->chunk_side[i] > 2 * sqrt(256 / ground) ||
                                 layout->run_side[i] > 2 * sqrt(32 / ground));
    cr_expect_lt(loose / ground, 0.05, "%g of the ground is in loose cells", loose / ground);
}

Test(scene_space, coincident_splats_keep_the_order_of_the_file)
{
    srand48(3);
    while (count < SPLATS_LIMIT) {
        if (count % 3 == 0)
            add(drand48(), drand48(), drand48());
        else
            add(count % 3 == 1 ? 0.5 : count % 2 ? 0.0 : -0.0, 0.5, 0.5);
    }
    const struct layout *layout = lay_out();
    uint32_t last[3] = {0}, inversions = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = layout->order[i];
        inversions += index % 3 != 0 && index < last[index % 3];
        last[index % 3] = index;
    }
    cr_expect_eq(inversions, 0);
}

Test(scene_space, the_order_is_the_same_on_one_core)
{
    srand48(4);
    while (count < SPLATS_LIMIT)
        add(floor(drand48() * 50), floor(drand48() * 50), 0);
    static struct layout first;
    first = *lay_out();
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    cr_expect_arr_eq(lay_out()->order, first.order, sizeof first.order);
}

Test(scene_space, any_finite_positions_can_be_ordered_and_framed)
{
    srand48(5);
    while (count < 40000)
        add(ldexp(drand48() - 0.5, (int)(count % 270) - 141), count % 2 ? 3e38 : -3e38, 0);
    lay_out();
    struct scene *scene = build(0);
    cr_expect(isfinite(scene_info(scene)->radius) && scene_info(scene)->radius > 0);
    scene_destroy(scene);
}

static void expect_framed(double origin_x, double centre_x, double radius)
{
    struct scene *scene = build(origin_x);
    const struct scene_info *info = scene_info(scene);
    cr_expect_float_eq(info->centre[0], centre_x, 0.03 * radius, "%g", info->centre[0]);
    cr_expect_float_eq(info->radius, radius, 0.06 * radius, "%g for %g", info->radius, radius);
    scene_destroy(scene);
}

Test(scene_space, floaters_and_a_sky_do_not_shrink_the_subject)
{
    static const double skies[] = {3, 10, 1000};
    srand48(6);
    for (size_t i = 0; i < COUNT_OF(skies); i++) {
        for (count = 0; count < 20000;)
            add_on_sphere(5, count % 100 == 0 ? 5 + 500 * drand48()
                             : count % 10 < 3 ? skies[i]
                                              : 1);
        expect_framed(0, 5, 1.02);
    }
}

/* A ball of radius 1, and 300 wide splats at `distance` above it or below it. */
static double sky_distance_with(double side, double distance, float size)
{
    srand48(10);
    for (count = 0; count < 60000;)
        add_on_sphere(0, 1);
    for (uint32_t end = count + 300; count < end;) {
        add_on_sphere(0, distance);
        struct splat *splat = &splats[count - 1];
        splat->position[1] = copysignf(splat->position[1], (float)side);
        splat->scale[0] = splat->scale[1] = size;
    }
    struct scene *scene = build(0);
    double found = scene_info(scene)->sky_distance;
    scene_destroy(scene);
    return found;
}

Test(scene_space, a_sparse_dome_is_a_sky_and_ground_and_floaters_are_not)
{
    double dome = sky_distance_with(1, 2, 0.15F);
    cr_expect(dome > 1.85 && dome <= 2.01, "%g", dome);
    cr_expect_eq(sky_distance_with(-1, 2, 0.15F), 0);
    cr_expect_eq(sky_distance_with(1, 2, 0.02F), 0);
}

Test(scene_space, faint_haze_is_not_the_subject)
{
    srand48(7);
    while (count < 20000) {
        add_on_sphere(0, count % 4 ? 30 * drand48() : 1);
        splats[count - 1].opacity = (count - 1) % 4 ? 0.02F : 1;
    }
    expect_framed(0, 0, 1.02);
}

Test(scene_space, a_second_object_is_framed_with_the_first)
{
    srand48(8);
    while (count < 20000)
        add_on_sphere(count % 3 ? 0 : 10, 1);
    expect_framed(0, 5, 6);
}

static struct v3 base_when_up_is(struct v3 up)
{
    struct scene *scene = build(0);
    struct v3 base = scene_base(scene_info(scene), up);
    scene_destroy(scene);
    return base;
}

Test(scene_space, the_base_is_the_middle_of_what_the_subject_stands_on)
{
    srand48(20);
    for (int i = 0; i < 4000; i++) {
        double angle = 2 * M_PI * drand48();
        add(0.5 * cos(angle), drand48(), 0.5 * sin(angle));
        add(1.6 * drand48() - 0.5, 1 + drand48(), drand48() - 0.5);
    }
    struct v3 of_pot = base_when_up_is((struct v3){0.1, 1, 0});
    cr_expect_lt(v3_length(of_pot), 0.03);
    struct v3 of_crown = base_when_up_is((struct v3){0, -1, 0});
    cr_expect_lt(v3_length(v3_sub(of_crown, (struct v3){0.3, 2, 0})), 0.05);
}

Test(scene_space, things_stand_on_top_of_a_thick_floor_whatever_lies_under_it)
{
    srand48(22);
    for (int i = 0; i < 4000; i++) {
        add(2 * drand48() - 1, 0, 2 * drand48() - 1);
        add(2 * drand48() - 1, -0.15 * drand48(), i % 2 ? -1 : 1);
        add_on_sphere(0, 0.3);
        splats[count - 1].position[1] += 0.3F;
        if (i % 10 == 0)
            add(drand48() - 0.5, -0.25, drand48() - 0.5);
    }
    struct scene *scene = build(0);
    struct v3 up = {0, 1, 0};
    cr_expect_float_eq(scene_floor(scene_info(scene), up).y, 0, 0.02);
    cr_expect_float_eq(scene_base(scene_info(scene), up).y, -0.15, 0.02);
    scene_destroy(scene);
}

Test(scene_space, a_plinth_of_a_few_large_splats_is_stood_on_and_is_no_floor)
{
    srand48(23);
    while (count < 20000)
        add_on_sphere(0, 0.5);
    for (int i = 0; i < 60; i++) {
        add(0.2 * cos(i), -0.5 - 0.15 * i / 60, 0.2 * sin(i));
        splats[count - 1].scale[0] = splats[count - 1].scale[2] = 0.05F;
    }
    struct scene *scene = build(0);
    struct v3 up = {0, 1, 0}, base = scene_base(scene_info(scene), up);
    cr_expect_float_eq(base.y, -0.63, 0.04);
    cr_expect_eq(scene_floor(scene_info(scene), up).y, base.y);
    scene_destroy(scene);
}

Test(scene_space, the_foot_of_a_slope_is_no_base)
{
    srand48(21);
    for (int i = 0; i < 4000; i++) {
        double x = 2 * drand48() - 1;
        add(x, 0.2 * x, 2 * drand48() - 1);
    }
    cr_expect_lt(fabs(base_when_up_is((struct v3){0, 1, 0}).x), 0.05);
}

Test(scene_space, framing_moves_and_scales_with_the_scene)
{
    static const float factors[] = {0.01F, 1000};
    for (size_t f = 0; f < COUNT_OF(factors); f++) {
        srand48(9);
        for (count = 0; count < 5000;) {
            add_on_sphere(0, factors[f]);
            splats[count - 1].scale[1] = 0.1F * factors[f];
            splats[count - 1].scale[0] = splats[count - 1].scale[2] = 0;
        }
        expect_framed(4e6, 4e6, 1.2 * factors[f]);
    }
}

Test(scene_space, a_lone_splat_is_framed_by_its_own_size)
{
    add(7, 0, 0);
    expect_framed(0, 7, 0.02);
}

Test(scene_space, the_built_in_scenes_store_their_materials)
{
    for (enum scene_kind kind = SCENE_ELLIPSOID; kind <= SCENE_ALCOVE; kind++) {
        struct error err = {0};
        struct scene *scene = scene_builtin(kind, &err);
        cr_assert_not_null(scene, "%s", err.message);
        const struct scene_info *info = scene_info(scene);
        cr_expect(info->kind == kind && info->dropped == 0 && info->header.has_materials);
        cr_expect(kind != SCENE_ELLIPSOID || info->count == 1536);
        scene_destroy(scene);
    }
}
