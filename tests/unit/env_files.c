/* Radiance files, texels, and real maps in any format. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/env/formats.h"
#include "renderer/env/texels.h"
#include "tests/support/fixture.h"
#include "tests/support/maps.h"
#include "tests/support/scratch.h"

TestSuite(env_files, .timeout = 60);

#define HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
#define FILE_OF(text) scratch_write("map.hdr", text, sizeof(text) - 1)

Test(env_files, extensions_match_in_any_case_and_uploads_are_radiance_only)
{
    cr_expect(env_name_is_supported("a b.HDR", true));
    cr_expect(env_name_is_supported("a.Exr", false));
    cr_expect_not(env_name_is_supported("a.exr", true));
    cr_expect_not(env_name_is_supported("hdr", false));
    cr_expect_not(env_name_is_supported("a.hdr.part", false));
}

Test(env_files, rgbe_keeps_the_largest_channel_within_a_256th)
{
    unsigned seed = 1;
    for (int i = 0; i < 100000; i++) {
        float value = ldexpf(1 + (float)rand_r(&seed) / (float)RAND_MAX, i % 60 - 30), back[3];
        rgbe_decode(rgbe_encode((float[3]){value / 3, value, 0}), back);
        cr_assert(fabsf(back[1] - value) <= value / 256 && back[2] == 0, "%g", value);
    }
    float back[3];
    rgbe_decode(rgbe_encode((float[3]){NAN, INFINITY, -1}), back);
    cr_expect(back[0] == 0 && back[1] == 65536 && back[2] == 0);
}

Test(env_files, radiance_rows_are_read_flat_and_in_both_kinds_of_run)
{
    map_expect_texels(FILE_OF(HEADER "-Y 1 +X 8\n\2\2\0\10\210\200\3abc\205@\210 \210\201"), 8,
                      (uint32_t[]){0x81206180, 0x81206280, 0x81206380, 0x81204080, 0x81204080,
                                   0x81204080, 0x81204080, 0x81204080},
                      8);
    map_expect_texels(FILE_OF(HEADER "-Y 1 +X 4\nabc\201\1\1\1\2def\202"), 4,
                      (uint32_t[]){0x81636261, 0x81636261, 0x81636261, 0x82666564}, 4);
}

Test(env_files, radiance_headers_may_have_comments_crlf_and_flipped_axes)
{
    map_expect_texels(
        FILE_OF("#?RGBE\r\n# note\r\nEXPOSURE=2\r\n\r\n+Y 2 -X 2\r\naaaabbbbccccdddd"), 2,
        (uint32_t[]){0x64646464, 0x63636363, 0x62626262, 0x61616161}, 4);
}

/* The published matrix to linear sRGB. */
static const double from_rec2020[3][3] = {
    {1.6605, -0.5876, -0.0728}, {-0.1246, 1.1329, -0.0083}, {-0.0182, -0.1006, 1.1187}};

static const char *radiance_with(const char *lines)
{
    const char *text = scratch_text("#?RADIANCE\n%s\n\n-Y 1 +X 2\n\310\170\120\210aaaa", lines);
    return scratch_write_text("map.hdr", text);
}

Test(env_files, a_radiance_files_last_primaries_are_taken_to_srgb)
{
    struct error err;
    struct env_map *map =
        map_read(radiance_with("PRIMARIES= 0.64 0.33 0.29 0.6 0.15 0.06 0.333 0.333\n"
                               "PRIMARIES=0.7080000000 0.2920000000 0.1700000000 0.7970000000 "
                               "0.1310000000 0.0460000000 0.3127000000 0.3290000000"),
                 true, &err);
    cr_assert_not_null(map, "%s", err.message);
    map_expect_converted(map->texels[0], from_rec2020, (const float[]){200, 120, 80});
    env_map_destroy(map);
}

Test(env_files, exposure_and_primaries_that_are_srgb_or_senseless_change_no_texel)
{
    static const char *const lines[] = {
        "EXPOSURE=4\nEXPOSURE=2\nCOLORCORR=1 2 3",
        "PRIMARIES=0 0 0 0 0 0 0 0",
        "PRIMARIES=0.64 0.33 0.3 0.6 0.15 0.06 0.31271 0.32902",
        "PRIMARIES=0.708 0.292 0.17 0.797 0.131 0.046",
        "PRIMARIES=0.7 0.3 0.7 0.3 0.131 0.046 0.3127 0.329",
        "PRIMARIES=nan 0.292 0.17 inf 0.131 0.046 0.3127 0.329",
        "\tPRIMARIES=0.708 0.292 0.17 0.797 0.131 0.046 0.3127 0.329", /* of an earlier picture */
    };
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        map_expect_texels(radiance_with(lines[i]), 2, (uint32_t[]){0x885078c8, 0x61616161}, 2);
}

Test(env_files, a_sun_past_the_largest_half_stays_bright_in_other_primaries)
{
    struct primaries rec2020 =
        primaries_of((const double[]){0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329});
    map_expect_converted(primaries_encode(&rec2020, (const float[]){INFINITY, INFINITY, NAN}),
                         from_rec2020, (const float[]){65504, 65504, 0});
}

Test(env_files, a_radiance_file_larger_than_the_read_window_is_whole)
{
    enum { WIDTH = 1000, HEIGHT = 700 };
    static const char header[] = HEADER "-Y 700 +X 1000\n";
    static uint32_t texels[WIDTH * HEIGHT];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        texels[i] = (uint32_t)i << 8 | 0x80;
    struct bytes file = {0};
    struct error err;
    cr_assert(bytes_append(&file, header, strlen(header), &err) &&
              bytes_append(&file, texels, sizeof texels, &err));
    map_expect_texels(scratch_write("big.hdr", file.data, file.size), WIDTH, texels,
                      COUNT_OF(texels));
    bytes_free(&file);
}

Test(env_files, a_bad_radiance_file_is_told_its_fault)
{
    map_expect_refusal(FILE_OF(""), false, "incomplete");
    map_expect_refusal(FILE_OF("\x89PNG\r\n"), false, "neither a Radiance");
    map_expect_refusal(FILE_OF("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n"), false, "xyze");
    map_expect_refusal(FILE_OF(HEADER "+X 2 -Y 2\n"), false, "size line");
    map_expect_refusal(FILE_OF(HEADER "-Y 8193 +X 8\n"), false, "16384x8192");
    map_expect_refusal(FILE_OF(HEADER "-Y 1000 +X 1000\n"), false, "light probe or a cube's cross");
    map_expect_refusal(FILE_OF(HEADER "-Y 768 +X 1024\n"), false, "light probe or a cube's cross");
    map_expect_refusal(FILE_OF(HEADER "-Y 256 +X 1536\n"), false, "or strip");
    map_expect_refusal(FILE_OF(HEADER "-Y 512 +X 768\n"), false, "or strip");
    map_expect_refusal(FILE_OF(HEADER "-Y 0 +X 8\n"), false, "1x1");
    map_expect_refusal(FILE_OF(HEADER "-Y 8192 +X 16384\nabcd"), false, "incomplete");
    map_expect_refusal(FILE_OF(HEADER "-Y 1 +X 8\n\2\2\0\10\211a"), false, "damaged");
    map_expect_refusal(FILE_OF(HEADER "-Y 1 +X 8\n\2\2\0\11\210a"), false, "damaged");
    map_expect_refusal(FILE_OF(HEADER "-Y 1 +X 2\n\1\1\1\1"), false, "damaged");
}

Test(env_files, a_radiance_file_cut_anywhere_is_incomplete_and_changed_anywhere_is_safe)
{
    uint8_t file[] = HEADER "-Y 2 +X 8\n\2\2\0\10\210\200\3abc\205@\210 \210\201abc\201\1\1\1\7";
    struct error err;
    for (size_t size = 0; size < sizeof file - 1; size++) {
        cr_assert_null(radiance_read(&(struct source){.memory = file, .size = size}, &err));
        cr_expect_not_null(strstr(err.message, "incomplete"), "%zu: %s", size, err.message);
    }
    unsigned seed = 7, accepted = 0;
    for (int i = 0; i < 5000; i++) {
        size_t at = rand_r(&seed) % sizeof file;
        uint8_t kept = file[at];
        file[at] = rand_r(&seed);
        struct env_map *map =
            radiance_read(&(struct source){.memory = file, .size = sizeof file}, &err);
        cr_assert(map || err.kind == ERROR_UNREADABLE);
        accepted += map != NULL;
        env_map_destroy(map);
        file[at] = kept;
    }
    cr_expect(accepted > 0 && accepted < 5000);
}

static double mean_luminance(const struct env_map *map)
{
    double sum = 0, area = 0;
    for (uint32_t i = 0; i < map->width * map->height; i++) {
        uint32_t row = i / map->width;
        double weight = sin(M_PI * (row + 0.5) / map->height);
        float rgb[3];
        rgbe_decode(map->texels[i], rgb);
        sum += weight * (0.2126 * rgb[0] + 0.7152 * rgb[1] + 0.0722 * rgb[2]);
        area += weight;
    }
    return sum / area;
}

Test(env_files, real_maps_give_their_published_values)
{
    struct error err;
    struct env_map *map = map_read(fixture_shared("data/env/sunrise_1k.hdr"), false, &err);
    cr_assert_not_null(map, "%s", err.message);
    float sun[3];
    rgbe_decode(map->texels[233 * map->width + 613], sun);
    cr_expect(sun[0] == 222208 && sun[1] == 154624 && sun[2] == 44032);
    cr_expect_float_eq(mean_luminance(map), 1.272, 0.001);
    env_map_destroy(map);

    map = map_read(fixture_shared("data/env/studio_small_09_1k.exr"), false, &err);
    cr_assert_not_null(map, "%s", err.message);
    cr_expect(map->width == 1024 && mean_luminance(map) > 0.1);
    env_map_destroy(map);

    map = map_read(fixture_shared("data/env/venice_sunset_1k_dwab.exr"), false, &err);
    cr_assert_not_null(map, "%s", err.message);
    cr_expect_float_eq(mean_luminance(map), 0.498, 0.02);
    env_map_destroy(map);
}
