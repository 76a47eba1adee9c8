#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "tests/support/dialect_files.h"
#include "tests/support/random.h"
#include "tests/support/splat_reading.h"

TestSuite(dialects, .timeout = 120);

static struct reading read_and_free(struct bytes file)
{
    struct reading reading = {0};
    reading_take(&reading, file, "a.ply");
    return reading;
}

static double material_difference(const struct splat *a, const struct splat *b)
{
    double length = hypotf(hypotf(a->normal[0], a->normal[1]), a->normal[2]);
    double sum = fabsf(a->roughness - b->roughness) + fabsf(a->metallic - b->metallic);
    for (int c = 0; c < 3; c++)
        sum +=
            fabsf(a->base_color[c] - b->base_color[c]) + fabs(a->normal[c] / length - b->normal[c]);
    return sum;
}

static void expect_ball(const struct splat_list *ball, const struct dialect_file *dialect)
{
    struct reading reading = read_and_free(write_dialect(ball, dialect));
    const struct splat_header *header = &reading.header;
    cr_assert(header->has_materials && header->has_normals, "%s", dialect->name);
    cr_expect_eq(strstr(header->material_note, dialect->name), header->material_note,
                 "%s was taken for %s", dialect->name, header->material_note);
    cr_expect_eq(header->surfels, dialect->surfels, "%s", dialect->name);
    cr_expect_eq(header->up[1], strstr(dialect->name, "Mesh2Splat") ? 1 : -1);
    for (uint32_t i = 0; i < ball->count; i++) {
        double difference = material_difference(&reading.splats[i], &ball->items[i]);
        cr_assert_leq(difference, dialect->bytes ? 0.04 : 1e-4, "%s: splat %u is off by %g",
                      dialect->name, i, difference);
        cr_assert_float_eq(reading.splats[i].opacity, ball->items[i].opacity, 1e-6);
    }
    reading_free(&reading);
}

Test(dialects, one_material_decodes_alike_from_each)
{
    for (int metal = 0; metal < 2; metal++) {
        struct splat_list ball = material_ball(200, metal);
        for (size_t i = 0; i < dialect_file_count; i++)
            if (!metal || dialect_files[i].has_metal)
                expect_ball(&ball, &dialect_files[i]);
        free(ball.items);
    }
}

struct gs_ir_run {
    double saturation;
    double shading; /* how much the learned light varies over the ball */
    bool with_gamma;
};

/* Mottled paint under a warm light, as GS-IR fits it: each splat alone is noisy, in its captured
 * colour and in its albedo. */
static struct splat_list gs_ir_capture(struct gs_ir_run run, uint64_t seed)
{
    const double light[3] = {1.1, 1, 0.8};
    struct splat_list ball = material_ball(3000, false);
    for (struct splat *splat = ball.items; splat < ball.items + ball.count; splat++) {
        const float *at = splat->position;
        double shade = 1 + run.shading * at[1], grey = 0.3 + 0.12 * sinf(3 * at[0] + at[2]);
        for (int c = 0; c < 3; c++) {
            double paint = grey * (1 + run.saturation * sinf(3 * at[c] + (float)c));
            float shaded = (paint + 0.04) * shade * light[c];
            double noise = random_between(&seed, -0.08, 0.08);
            splat->dc[c] = ((run.with_gamma ? srgb_encode(shaded) : shaded) + noise - 0.5) / SH_C0;
            splat->base_color[c] = paint * random_between(&seed, 0.8, 1.2);
        }
    }
    return ball;
}

static void store_albedo(const void *context, const struct splat *splat, const char *name,
                         double *value)
{
    (void)context;
    if (strncmp(name, "albedo_", 7) == 0)
        *value = -logf(1 / splat->base_color[name[7] - '0'] - 1);
}

#define GS_IR(albedo) "x y z f_dc_*3 normal_*3=1 " albedo " roughness metallic " PLY_SHAPE

Test(dialects, the_curve_of_an_albedo_is_told_by_its_colours_or_a_comment_or_is_noticed)
{
    const char *gs_ir = GS_IR("albedo_*3"), *unknown = "x y z f_dc_*3 albedo_*3 " PLY_SHAPE;
    const uint32_t as_srgb = notice_bit(NOTICE_ALBEDO_TAKEN_AS_SRGB);
    const struct {
        const char *properties, *comments;
        struct gs_ir_run run;
        bool is_linear;
        uint32_t notices;
    } cases[] = {
        {gs_ir, NULL, {0.6, 0.6, true}, true, 0},
        {gs_ir, NULL, {0.6, 0.1, false}, false, 0},
        {gs_ir, NULL, {0, 0.1, true}, true, 0},
        {gs_ir, NULL, {0, 0.1, false}, false, as_srgb},
        {gs_ir, NULL, {0, 0.45, true}, false, as_srgb},
        {gs_ir, "comment albedo linear\n", {0, 0.45, true}, true, 0},
        {gs_ir, "comment albedo sRGB\n", {0.6, 0.1, true}, false, 0},
        {unknown, NULL, {0.6, 0.1, false}, false, 0},
        {unknown, NULL, {0, 0.7, true}, true, notice_bit(NOTICE_ALBEDO_TAKEN_AS_LINEAR)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct splat_list ball = gs_ir_capture(cases[i].run, i);
        struct reading reading =
            read_and_free(write_ply(&ball, &(struct ply_recipe){.properties = cases[i].properties,
                                                                .comments = cases[i].comments,
                                                                .adjust = store_albedo}));
        float stored = ball.items[0].base_color[0];
        cr_expect_float_eq(reading.splats[0].base_color[0],
                           cases[i].is_linear ? stored : srgb_decode(stored), 1e-5, "case %zu", i);
        cr_expect(strstr(reading.header.material_note, cases[i].is_linear ? "linear" : "sRGB"));
        cr_expect_eq(reading.header.notices, cases[i].notices, "case %zu", i);
        reading_free(&reading);
        free(ball.items);
    }
}

Test(dialects, the_first_stage_of_gs_ir_is_a_plain_capture)
{
    struct splat_list ball = material_ball(4, false);
    struct reading reading =
        read_and_free(write_ply(&ball, &(struct ply_recipe){.properties = GS_IR("albedo_*3=1")}));
    cr_expect(!reading.header.has_materials && !reading.header.notices);
    cr_expect(strstr(reading.header.material_note, "not trained"));
    reading_free(&reading);
    free(ball.items);
}

Test(dialects, a_perfect_mirror_of_3dgs_dr_is_polished_white_metal)
{
    struct splat_list ball = material_ball(4, false);
    struct reading reading =
        read_and_free(write_ply(&ball, &(struct ply_recipe){.properties = PLY_INRIA " refl=30"}));
    struct splat mirror = {.base_color = {1, 1, 1}, .metallic = 1};
    memcpy(mirror.normal, ball.items[0].normal, sizeof mirror.normal);
    cr_expect_leq(material_difference(&reading.splats[0], &mirror), 1e-5);
    reading_free(&reading);
    free(ball.items);
}

Test(dialects, thin_splats_from_a_mesh_are_not_surfels)
{
    struct splat_list ball = material_ball(4, false);
    struct reading reading = read_and_free(write_ply(
        &ball, &(struct ply_recipe){.properties =
                                        "x y z nx ny nz=1 f_dc_*3 metallicFactor roughnessFactor "
                                        "opacity=inf scale_*2 scale_2=-23 rot_*4"}));
    cr_expect(reading.header.has_materials && !reading.header.surfels);
    cr_expect_eq(reading.splats[0].opacity, 1);
    reading_free(&reading);
    free(ball.items);
}

Test(dialects, materials_that_cannot_be_decoded_are_reported_and_the_scene_is_shown)
{
    static const char *const cases[][2] = {
        {PLY_INRIA " base_color_*12 roughness_*4 incidents_dc_*3", "SVG-IR"},
        {PLY_INRIA " kd_*3 roughness metallic", "unknown layout"},
    };
    struct splat_list ball = material_ball(4, false);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading reading =
            read_and_free(write_ply(&ball, &(struct ply_recipe){.properties = cases[i][0]}));
        cr_expect_not(reading.header.has_materials);
        cr_expect_eq(reading.header.notices, notice_bit(NOTICE_MATERIALS_UNUSED));
        cr_expect(strstr(reading.header.material_note, cases[i][1]));
        reading_free(&reading);
    }
    free(ball.items);
}
