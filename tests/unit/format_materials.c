#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/dialect_files.h"
#include "tests/support/splat_reading.h"

TestSuite(dialects, .timeout = 120);

static struct reading read_and_free(struct bytes file)
{
    struct reading reading = read_bytes(&file, "a.ply");
    bytes_free(&file);
    cr_assert(reading.ok, "%s", reading.err.message);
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
        cr_expect(strstr(reading.header.material_note, cases[i][1]));
        reading_free(&reading);
    }
    free(ball.items);
}
