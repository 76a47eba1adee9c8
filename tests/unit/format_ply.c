#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/splat_reading.h"

static const char *const encodings[] = {"binary_little_endian", "binary_big_endian", "ascii"};
static struct splat_list splats;
static struct reading reading;

static void set_up(void)
{
    splats = random_splats(1100, 3, 1); /* more than one batch */
}

static void tear_down(void)
{
    free(splats.items);
    reading_free(&reading);
}

TestSuite(ply, .init = set_up, .fini = tear_down, .timeout = 120);

static void read_recipe(struct ply_recipe recipe)
{
    reading_take(&reading, write_ply(&splats, &recipe), "a.ply");
}

Test(ply, every_layout_reads_alike_in_every_encoding)
{
    static const struct ply_recipe recipes[] = {
        {.properties = PLY_INRIA},
        {.properties = PLY_INRIA,
         .line_end = "\r\n",
         .comments = "comment a\r\nobj_info b\r\n\r\n"},
        {.properties =
             "rot_*4 f_rest_*45 z opacity uchar:label=7 scale_*3 x short:id=-2 f_dc_*3 y"},
        {.properties = "double:x double:y double:z double:f_dc_*3 f_rest_*45 " PLY_SHAPE,
         .faces_after = true},
        {.properties = "x list:seen_by y z f_dc_*3 f_rest_*45 " PLY_SHAPE, .faces_before = true},
        {.properties = "x y z uchar:red uchar:green uchar:blue scalar_f_dc_*3 scal_f_rest_*45 "
                       "scalar_scal_opacity scalar_scale_*3 scalar_rot_*4"},
        {.properties = "x y z f_dc_*3 f_rest_*45 opacity=-9 opacity_linear scale_*3 rot_*4"},
    };
    for (size_t i = 0; i < COUNT_OF(recipes) * COUNT_OF(encodings); i++) {
        struct ply_recipe recipe = recipes[i / COUNT_OF(encodings)];
        recipe.format = encodings[i % COUNT_OF(encodings)];
        read_recipe(recipe);
        assert_splats(&reading, splats.items, splats.count, 3, FLOAT_TOLERANCE);
        cr_expect(!reading.header.has_normals && !reading.header.has_materials &&
                  !reading.header.surfels);
    }
}

Test(ply, each_degree_is_read_and_a_fourth_band_is_dropped_with_a_notice)
{
    for (splats.degree = 0; splats.degree <= 4; splats.degree++) {
        char properties[128];
        snprintf(properties, sizeof properties, PLY_PLAIN " f_rest_*%u",
                 3 * sh_rest_count(splats.degree));
        read_recipe((struct ply_recipe){.properties = properties});
        assert_splats(&reading, splats.items, splats.count, min_u64(splats.degree, 3),
                      FLOAT_TOLERANCE);
        cr_expect_eq(reading.header.notices == notice_bit(NOTICE_FOURTH_BAND), splats.degree == 4);
    }
}

Test(ply, a_body_that_starts_with_white_space_is_not_skipped)
{
    memcpy(splats.items[0].position, "\n\r\n>", 4);
    read_recipe((struct ply_recipe){.properties = PLY_PLAIN});
    assert_splats(&reading, splats.items, splats.count, 0, FLOAT_TOLERANCE);
}

Test(ply, text_numbers_are_read_in_every_spelling_and_spacing)
{
    static const char *const words[] = {"1",
                                        "-0.5",
                                        "+.25",
                                        "3.",
                                        "1e-3",
                                        "-2.5E+2",
                                        "0.000000000000000000000000123",
                                        "123456789012345678901234567890",
                                        "1e-40",
                                        "0x1p-2",
                                        "007",
                                        "0.000123456789012345678",
                                        "0.99999999999999999999",
                                        "18446744073709551616.001",
                                        "-0",
                                        "inf",
                                        "-Infinity"};
    splats.count = 1;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        struct bytes file =
            write_ply(&splats, &(struct ply_recipe){.properties = "x y z " PLY_SHAPE " f_dc_*3=77",
                                                    .format = "ascii"});
        char row_end[80];
        snprintf(row_end, sizeof row_end, "\n\t%s  \r\n 2 3", words[i]); /* and no final line end */
        replace_text(&file, "77 77 77 \n", row_end);
        replace_text(&file, "ply", i % 2 ? "ply" : "\xEF\xBB\xBFply"); /* as editors save it */
        reading_take(&reading, file, "a.ply");
        cr_expect_eq(reading.splats[0].dc[0], strtof(words[i], NULL), "%s", words[i]);
        cr_expect_eq(reading.splats[0].dc[2], 3);
    }
}

Test(ply, infinities_have_their_meaning_and_nan_reaches_the_sink)
{
    splats.items[0].opacity = 1;
    splats.items[1].opacity = 0;
    splats.items[2].scale[1] = 0;
    splats.items[3].opacity = NAN;
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        read_recipe((struct ply_recipe){.properties = PLY_PLAIN, .format = encodings[i]});
        cr_expect_eq(reading.splats[0].opacity, 1);
        cr_expect_eq(reading.splats[1].opacity, 0);
        cr_expect_eq(reading.splats[2].scale[1], 0);
        cr_expect(isnan(reading.splats[3].opacity));
    }
}

Test(ply, byte_colours_stand_in_for_harmonics)
{
    read_recipe((struct ply_recipe){
        .properties = "x y z uchar:red=255 uchar:green=51 uchar:blue=0 " PLY_SHAPE});
    const float expected[3] = {1, 0.2F, 0};
    for (int c = 0; c < 3; c++)
        cr_expect_float_eq(0.5F + SH_C0 * reading.splats[5].dc[c], expected[c], 1e-6);
}

Test(ply, the_mip_filter_widens_splats_and_keeps_their_mass)
{
    splats.items[0] = (struct splat){.scale = {3, 3, 7.5F}, .rotation = {1}, .opacity = 0.5F};
    read_recipe((struct ply_recipe){.properties = PLY_PLAIN " filter_3D=4"});
    cr_expect_float_eq(reading.splats[0].scale[0], 5, 1e-5);
    cr_expect_float_eq(reading.splats[0].scale[2], 8.5, 1e-5);
    cr_expect_float_eq(reading.splats[0].opacity, 0.5 * 0.6 * 0.6 * 7.5 / 8.5, 1e-6);
    cr_expect(reading.header.antialiased);
    cr_expect_eq(reading.header.antialias_variance, 0.1F);
}

Test(ply, the_mip_filter_widens_a_surfel_only_in_its_plane)
{
    splats.items[0] = (struct splat){.scale = {3, 3}, .rotation = {1}, .opacity = 0.5F};
    read_recipe(
        (struct ply_recipe){.properties = "x y z f_dc_*3 opacity scale_*2 rot_*4 filter_3D=4"});
    cr_expect_float_eq(reading.splats[0].scale[0], 5, 1e-5);
    cr_expect_float_eq(reading.splats[0].opacity, 0.5 * 0.6 * 0.6, 1e-6);
}

static const double far_offset[3] = {4.5e5, -5.4e6, 0};

static void move_far(const void *context, const struct splat *splat, const char *name,
                     double *value)
{
    (void)context, (void)splat;
    if (strlen(name) == 1)
        *value += far_offset[name[0] - 'x'];
}

Test(ply, doubles_far_from_the_origin_keep_their_precision)
{
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        read_recipe(
            (struct ply_recipe){.properties = "double:x double:y double:z f_dc_*3 " PLY_SHAPE,
                                .format = encodings[i],
                                .adjust = move_far});
        cr_expect_eq(reading.header.origin[2], 0);
        for (int axis = 0; axis < 3; axis++)
            reading.header.origin[axis] -= far_offset[axis];
        assert_splats(&reading, splats.items, splats.count, 0, FLOAT_TOLERANCE);
    }
}

Test(ply, comments_give_up_antialiasing_and_colour_space)
{
    static const struct {
        const char *comments;
        double up[3];
        float variance; /* 0 if not antialiased */
        bool linear, surfels;
    } cases[] = {
        {"", .up = {0, -1, 0}},
        {"comment Generated by Nerstudio 1.1\ncomment Vertical Axis: z\n", .up = {0, 0, 1}},
        {"comment Vertical axis: z\ncomment Exported from Brush\n", .up = {0, 0, -1}},
        {"comment Exported from Brush\ncomment Vertical axis: y\n", .up = {0, -1, 0}},
        {"comment vertical axis: 0 3 -4\n", .up = {0, 0.6, -0.8}},
        {"comment Vertical axis: 0 0 0\ncomment Vertical axis: unknown\n", .up = {0, -1, 0}},
        {"comment SplatRenderMode: MIP\n", .up = {0, -1, 0}, .variance = 0.1F},
        {"comment SplatRenderMode: mip\ncomment SplatRenderMode: default\n", .up = {0, -1, 0}},
        {"comment SplatRenderMode: 2dgs\n", .up = {0, -1, 0}, .surfels = true},
        {"comment postshot.anti_aliasing=1\ncomment postshot.color.eotf=Linear\n", .up = {0, -1, 0},
         .variance = 0.3F, .linear = true},
    };
    splats.count = 3;
    const struct splat_header *header = &reading.header;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        read_recipe((struct ply_recipe){.properties = PLY_PLAIN, .comments = cases[i].comments});
        for (int axis = 0; axis < 3; axis++)
            cr_expect_float_eq(header->up[axis], cases[i].up[axis], 1e-12, "%s", cases[i].comments);
        cr_expect_eq(header->antialiased ? header->antialias_variance : 0, cases[i].variance, "%s",
                     cases[i].comments);
        cr_expect(header->linear_color == cases[i].linear && header->surfels == cases[i].surfels,
                  "%s", cases[i].comments);
    }
}

Test(ply, flat_scenes_are_surfels_whose_normal_is_their_third_axis)
{
    static const char *const layouts[] = {"", "scale_2=-13.8155", "scale_2=-inf"};
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        char properties[128];
        snprintf(properties, sizeof properties, "x y z nx ny nz f_dc_*3 opacity scale_*2 %s rot_*4",
                 layouts[i]);
        read_recipe((struct ply_recipe){.properties = properties});
        cr_assert(reading.header.surfels && reading.header.has_normals &&
                  !reading.header.has_materials);
        double rotation[3][3];
        splat_rotation_matrix(&splats.items[9], rotation);
        for (int axis = 0; axis < 3; axis++)
            cr_expect_float_eq(reading.splats[9].normal[axis], rotation[axis][2], 1e-6);
        cr_expect_eq(reading.splats[9].scale[2], 0);
    }
}

Test(ply, one_thick_splat_at_the_end_keeps_a_scene_from_being_surfels)
{
    for (uint32_t i = 0; i + 1 < splats.count; i++)
        splats.items[i].scale[2] = 1e-6F;
    read_recipe((struct ply_recipe){.properties = PLY_PLAIN});
    cr_expect_not(reading.header.surfels);
    assert_splats(&reading, splats.items, splats.count, 0, FLOAT_TOLERANCE);
}

Test(ply, compressed_files_hold_their_splats_to_within_their_steps)
{
    for (unsigned kind = 0; kind < 6; kind++) {
        splats.degree = 2 * (kind / 2);
        reading_take(&reading, write_compressed_ply(&splats, kind % 2), "a.ply");
        assert_splats(&reading, splats.items, splats.count, min_u64(splats.degree, 3),
                      (struct splat_tolerance){1e-3, 0.01, 0.002, 0.007, 1.0 / 64 + 1e-6});
        cr_expect_str_eq(reading.header.format, "compressed.ply");
    }
}

Test(ply, faults_are_named)
{
    static const struct {
        const char *before, *after, *phrase;
    } cases[] = {
        {"vertex 1100", "vertex 50000001", "limit is 50 million"},
        {"vertex 1100", "vertex 99999999999999999999999", "limit is 50 million"},
        {"vertex 1100", "vertex 49999999", "incomplete"},
        {"vertex 1100", "vertex 0", "no splats"},
        {"vertex 1100", "vertex -5", "the count \"-5\""},
        {"element vertex", "element point", "no vertex element"},
        {"element vertex", "element a 18446744073709551615\nproperty double b\nelement vertex",
         "incomplete"},
        {"float y", "half y", "unknown type \"half\""},
        {"float rot_3", "float rot_w", "lacks the property \"rot_3\""},
        {"float f_rest_44", "float other", "44 f_rest properties"},
        {"float f_rest_7", "float f_rest_70", "lacks the property \"f_rest_7\""},
        {"format ", "format middle_", "unknown format"},
        {"format ", "comment ", "no format line"},
    };
    for (size_t e = 0; e < COUNT_OF(encodings); e++) {
        struct bytes good = write_ply(
            &splats, &(struct ply_recipe){.properties = PLY_INRIA, .format = encodings[e]});
        for (size_t i = 0; i < COUNT_OF(cases); i++) {
            struct bytes file = {0};
            put_bytes(&file, good.data, good.size);
            replace_text(&file, cases[i].before, cases[i].after);
            assert_refused(&file, "a.ply", cases[i].phrase);
            bytes_free(&file);
        }
        bytes_free(&good);
    }
}

Test(ply, a_decimal_comma_is_not_taken_for_a_number)
{
    struct bytes file = write_ply(
        &splats, &(struct ply_recipe){.properties = PLY_PLAIN " extra=1.5", .format = "ascii"});
    replace_text(&file, " 1.5 \n", " 1,5 \n");
    assert_refused(&file, "a.ply", "\"1,5\" where a number should be");
    bytes_free(&file);
}

Test(ply, point_clouds_and_meshes_are_told_what_they_are)
{
    for (int mesh = 0; mesh < 2; mesh++) {
        struct bytes file = write_ply(
            &splats, &(struct ply_recipe){.properties = "x y z uchar:red uchar:green uchar:blue",
                                          .faces_after = mesh});
        assert_refused(&file, "a.ply", mesh ? "this is a mesh" : "this is a plain point cloud");
        bytes_free(&file);
    }
}
