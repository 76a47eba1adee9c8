#include <ImfCRgbaFile.h>
#include <criterion/criterion.h>
#include <fcntl.h>
#include <openexr.h>
#include <stdlib.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/env/formats.h"
#include "renderer/env/texels.h"
#include "tests/support/fixture.h"
#include "tests/support/scratch.h"

TestSuite(env_files, .timeout = 60);

#define HEADER "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n"
#define FILE_OF(text) scratch_write("map.hdr", text, sizeof(text) - 1)

static struct env_map *read_path(const char *path, bool uploaded, struct error *err)
{
    int fd = open(path, O_RDONLY);
    cr_assert_geq(fd, 0, "%s", path);
    struct env_map *map = env_map_read(fd, uploaded, err);
    close(fd);
    return map;
}

static void expect_texels(const char *path, uint32_t width, const uint32_t *texels, size_t count)
{
    struct error err = {0};
    struct env_map *map = read_path(path, false, &err);
    cr_assert_not_null(map, "%s", err.message);
    cr_assert_eq(map->width, width);
    cr_assert_eq(map->height, count / width);
    cr_expect_arr_eq(map->texels, texels, count * sizeof *texels);
    env_map_destroy(map);
}

static void expect_refusal(const char *path, bool uploaded, const char *words)
{
    struct error err = {0};
    cr_assert_null(read_path(path, uploaded, &err), "expected \"%s\"", words);
    cr_expect_eq(err.kind, ERROR_UNREADABLE);
    cr_expect_not_null(strstr(err.message, words), "\"%s\" lacks \"%s\"", err.message, words);
}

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
    expect_texels(FILE_OF(HEADER "-Y 1 +X 8\n\2\2\0\10\210\200\3abc\205@\210 \210\201"), 8,
                  (uint32_t[]){0x81206180, 0x81206280, 0x81206380, 0x81204080, 0x81204080,
                               0x81204080, 0x81204080, 0x81204080},
                  8);
    expect_texels(FILE_OF(HEADER "-Y 1 +X 4\nabc\201\1\1\1\2def\202"), 4,
                  (uint32_t[]){0x81636261, 0x81636261, 0x81636261, 0x82666564}, 4);
}

Test(env_files, radiance_headers_may_have_comments_crlf_and_flipped_axes)
{
    expect_texels(FILE_OF("#?RGBE\r\n# note\r\nEXPOSURE=2\r\n\r\n+Y 2 -X 2\r\naaaabbbbccccdddd"), 2,
                  (uint32_t[]){0x64646464, 0x63636363, 0x62626262, 0x61616161}, 4);
}

/* The published matrices to linear sRGB. Those of ACES take its white to D65 by Bradford's. */
static const double from_rec2020[3][3] = {
    {1.6605, -0.5876, -0.0728}, {-0.1246, 1.1329, -0.0083}, {-0.0182, -0.1006, 1.1187}};
static const double from_ap0[3][3] = {
    {2.5217, -1.1341, -0.3876}, {-0.2765, 1.3727, -0.0962}, {-0.0154, -0.1530, 1.1684}};
static const double from_ap1[3][3] = {
    {1.7051, -0.6218, -0.0833}, {-0.1303, 1.1408, -0.0105}, {-0.0240, -0.1290, 1.1530}};

static void expect_converted(uint32_t texel, const double matrix[3][3], const float stored[3])
{
    float found[3];
    rgbe_decode(texel, found);
    double step = fmaxf(fmaxf(found[0], found[1]), found[2]) / 250;
    for (int i = 0; i < 3; i++) {
        const double *row = matrix[i];
        double expected = row[0] * stored[0] + row[1] * stored[1] + row[2] * stored[2];
        cr_assert_float_eq(found[i], fmax(expected, 0), step, "%g is not %g", found[i], expected);
    }
}

static const char *radiance_with(const char *lines)
{
    const char *text = scratch_text("#?RADIANCE\n%s\n\n-Y 1 +X 2\n\310\170\120\210aaaa", lines);
    return scratch_write("map.hdr", text, strlen(text));
}

Test(env_files, a_radiance_files_last_primaries_are_taken_to_srgb)
{
    struct error err;
    struct env_map *map =
        read_path(radiance_with("PRIMARIES= 0.64 0.33 0.29 0.6 0.15 0.06 0.333 0.333\n"
                                "PRIMARIES=0.7080000000 0.2920000000 0.1700000000 0.7970000000 "
                                "0.1310000000 0.0460000000 0.3127000000 0.3290000000"),
                  true, &err);
    cr_assert_not_null(map, "%s", err.message);
    expect_converted(map->texels[0], from_rec2020, (const float[]){200, 120, 80});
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
        expect_texels(radiance_with(lines[i]), 2, (uint32_t[]){0x885078c8, 0x61616161}, 2);
}

Test(env_files, a_sun_past_the_largest_half_stays_bright_in_other_primaries)
{
    struct primaries rec2020 =
        primaries_of((const double[]){0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329});
    expect_converted(primaries_encode(&rec2020, (const float[]){INFINITY, INFINITY, NAN}),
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
    expect_texels(scratch_write("big.hdr", file.data, file.size), WIDTH, texels, COUNT_OF(texels));
    bytes_free(&file);
}

Test(env_files, a_bad_radiance_file_is_told_its_fault)
{
    expect_refusal(FILE_OF(""), false, "incomplete");
    expect_refusal(FILE_OF("\x89PNG\r\n"), false, "neither a Radiance");
    expect_refusal(FILE_OF("#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n"), false, "xyze");
    expect_refusal(FILE_OF(HEADER "+X 2 -Y 2\n"), false, "size line");
    expect_refusal(FILE_OF(HEADER "-Y 8193 +X 8\n"), false, "16384x8192");
    expect_refusal(FILE_OF(HEADER "-Y 1000 +X 1000\n"), false, "light probe or a cube's cross");
    expect_refusal(FILE_OF(HEADER "-Y 768 +X 1024\n"), false, "light probe or a cube's cross");
    expect_refusal(FILE_OF(HEADER "-Y 256 +X 1536\n"), false, "or strip");
    expect_refusal(FILE_OF(HEADER "-Y 512 +X 768\n"), false, "or strip");
    expect_refusal(FILE_OF(HEADER "-Y 0 +X 8\n"), false, "1x1");
    expect_refusal(FILE_OF(HEADER "-Y 8192 +X 16384\nabcd"), false, "incomplete");
    expect_refusal(FILE_OF(HEADER "-Y 1 +X 8\n\2\2\0\10\211a"), false, "damaged");
    expect_refusal(FILE_OF(HEADER "-Y 1 +X 8\n\2\2\0\11\210a"), false, "damaged");
    expect_refusal(FILE_OF(HEADER "-Y 1 +X 2\n\1\1\1\1"), false, "damaged");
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

enum { EXR_WIDTH = 40, EXR_HEIGHT = 36, EXR_TILE = 16, EXR_LEFT = -3, EXR_TOP = 5 };

struct exr_kind {
    exr_storage_t storage;
    exr_compression_t compression;
    exr_pixel_type_t type;
    const char *channels; /* a letter each */
    bool cropped;
    const exr_attr_chromaticities_t *chromaticities;
};

static float exr_value(char channel, int x, int y)
{
    return channel == 'R' ? 128 + x : channel == 'G' ? y : channel == 'B' ? 7 : 200 - x;
}

static void write_exr_chunk(exr_context_t file, const exr_chunk_info_t *chunk, int left, int top)
{
    static float planes[5][EXR_HEIGHT][EXR_WIDTH];
    exr_encode_pipeline_t encoder = EXR_ENCODE_PIPELINE_INITIALIZER;
    cr_assert_eq(exr_encoding_initialize(file, 0, chunk, &encoder), EXR_ERR_SUCCESS);
    for (int i = 0; i < encoder.channel_count; i++) {
        exr_coding_channel_info_t *channel = &encoder.channels[i];
        for (int y = 0; y < chunk->height; y++)
            for (int x = 0; x < chunk->width; x++)
                planes[i][y][x] = exr_value(channel->channel_name[0], left + x, top + y);
        channel->encode_from_ptr = (const uint8_t *)planes[i];
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = sizeof planes[i][0];
    }
    cr_assert_eq(exr_encoding_choose_default_routines(file, 0, &encoder), EXR_ERR_SUCCESS);
    if (chunk->compression >=
        EXR_COMPRESSION_B44) /* floats are stored, but 3.1 would shuffle them */
        encoder.compress_fn = NULL;
    cr_assert_eq(exr_encoding_run(file, 0, &encoder), EXR_ERR_SUCCESS);
    exr_encoding_destroy(file, &encoder);
}

static void write_exr_pixels(exr_context_t file, exr_storage_t storage)
{
    exr_chunk_info_t chunk = {0};
    for (int y = 0; y < EXR_HEIGHT; y += chunk.height) {
        for (int x = 0; x < EXR_WIDTH; x += chunk.width) {
            cr_assert_eq(
                storage == EXR_STORAGE_TILED
                    ? exr_write_tile_chunk_info(file, 0, x / EXR_TILE, y / EXR_TILE, 0, 0, &chunk)
                    : exr_write_scanline_chunk_info(file, 0, EXR_TOP + y, &chunk),
                EXR_ERR_SUCCESS);
            write_exr_chunk(file, &chunk, x, y);
        }
    }
}

/* A deep image gets only its header. */
static const char *write_exr(struct exr_kind kind)
{
    const char *path = scratch_path("map.exr");
    exr_context_t file = NULL;
    int part = 0;
    cr_assert_eq(exr_start_write(&file, path, EXR_WRITE_FILE_DIRECTLY, NULL), EXR_ERR_SUCCESS);
    exr_add_part(file, "map", kind.storage, &part);
    exr_initialize_required_attr_simple(file, 0, EXR_WIDTH, EXR_HEIGHT * (kind.cropped ? 2 : 1),
                                        kind.compression);
    exr_set_data_window(
        file, 0,
        &(exr_attr_box2i_t){.min = {.x = EXR_LEFT, .y = EXR_TOP},
                            .max = {.x = EXR_LEFT + EXR_WIDTH - 1, .y = EXR_TOP + EXR_HEIGHT - 1}});
    if (kind.storage == EXR_STORAGE_TILED)
        exr_set_tile_descriptor(file, 0, EXR_TILE, EXR_TILE, EXR_TILE_ONE_LEVEL,
                                EXR_TILE_ROUND_DOWN);
    for (const char *name = kind.channels; *name; name++)
        exr_add_channel(file, 0, (char[2]){*name}, kind.type, EXR_PERCEPTUALLY_LINEAR, 1, 1);
    if (kind.chromaticities)
        exr_attr_set_chromaticities(file, 0, "chromaticities", kind.chromaticities);
    cr_assert_eq(exr_write_header(file), EXR_ERR_SUCCESS);
    if (kind.storage == EXR_STORAGE_DEEP_SCANLINE) {
        cr_assert(scratch_run("cat map.exr /dev/zero | head -c 4096 >deep.exr"));
        path = scratch_path("deep.exr");
    } else {
        write_exr_pixels(file, kind.storage);
    }
    exr_finish(&file);
    return path;
}

Test(env_files, openexr_is_read_in_rows_and_tiles_of_halves_and_floats)
{
    static const struct exr_kind kinds[] = {
        {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_NONE, EXR_PIXEL_FLOAT, .channels = "RGB"},
        {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_ZIP, EXR_PIXEL_HALF, .channels = "RGB"},
        {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_PIZ, EXR_PIXEL_HALF, .channels = "RGBA"},
        {EXR_STORAGE_TILED, EXR_COMPRESSION_RLE, EXR_PIXEL_FLOAT, .channels = "RGBAZ"},
        {EXR_STORAGE_TILED, EXR_COMPRESSION_ZIPS, EXR_PIXEL_HALF, .channels = "Y"},
        {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_B44, EXR_PIXEL_FLOAT, .channels = "RGB"},
        {EXR_STORAGE_TILED, EXR_COMPRESSION_B44A, EXR_PIXEL_FLOAT, .channels = "RGBA"},
    };
    for (size_t k = 0; k < COUNT_OF(kinds); k++) {
        uint32_t texels[EXR_WIDTH * EXR_HEIGHT];
        const char *names = kinds[k].channels[0] == 'Y' ? "YYY" : "RGB";
        for (int i = 0; i < EXR_WIDTH * EXR_HEIGHT; i++) {
            texels[i] = (uint32_t)RGBE_BIAS << 24;
            for (int c = 0; c < 3; c++)
                texels[i] |= (uint32_t)exr_value(names[c], i % EXR_WIDTH, i / EXR_WIDTH) << 8 * c;
        }
        expect_texels(write_exr(kinds[k]), EXR_WIDTH, texels, COUNT_OF(texels));
    }
}

static const exr_attr_chromaticities_t ap0 = {0.7347F, 0.2653F, 0,        1,
                                              0.0001F, -0.077F, 0.32168F, 0.33767F};
static const exr_attr_chromaticities_t ap1 = {0.713F, 0.293F, 0.165F,   0.83F,
                                              0.128F, 0.044F, 0.32168F, 0.33767F};

Test(env_files, openexr_chromaticities_are_taken_to_srgb_and_its_white)
{
    for (int is_ap0 = 0; is_ap0 < 2; is_ap0++) {
        struct exr_kind kind = {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_ZIP, EXR_PIXEL_HALF,
                                .channels = "RGB", .chromaticities = is_ap0 ? &ap0 : &ap1};
        struct error err;
        struct env_map *map = read_path(write_exr(kind), false, &err);
        cr_assert_not_null(map, "%s", err.message);
        for (int y = 0; y < EXR_HEIGHT; y++)
            expect_converted(map->texels[y * EXR_WIDTH], is_ap0 ? from_ap0 : from_ap1,
                             (const float[]){128, y, 7});
        env_map_destroy(map);
    }
}

/* The interface that writes DWA has no chromaticities, so a text of their length is made into them.
 */
Test(env_files, chromaticities_hold_for_dwa_too)
{
    enum { SIDE = 16 };
    static const char text[] = "chromaticities\0string\0\50\0\0\0";
    static const char attribute[] = "chromaticities\0chromaticities\0\40\0\0\0";
    ImfRgba pixels[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        ImfFloatToHalfArray(4, (const float[]){200, 120, 80, 1}, (ImfHalf *)&pixels[i]);
    ImfHeader *header = ImfNewHeader();
    ImfHeaderSetDisplayWindow(header, 0, 0, SIDE - 1, SIDE - 1);
    ImfHeaderSetDataWindow(header, 0, 0, SIDE - 1, SIDE - 1);
    ImfHeaderSetCompression(header, EXR_COMPRESSION_DWAB);
    ImfHeaderSetStringAttribute(header, "chromaticities", scratch_text("%40s", ""));
    ImfOutputFile *file = ImfOpenOutputFile(scratch_path("map.exr"), header, IMF_WRITE_RGB);
    cr_assert(file && ImfOutputSetFrameBuffer(file, pixels, 1, SIDE) &&
              ImfOutputWritePixels(file, SIDE) && ImfCloseOutputFile(file));
    ImfDeleteHeader(header);
    struct error err;
    struct env_map *plain = read_path(scratch_path("map.exr"), false, &err);

    char bytes[4096];
    int fd = open(scratch_path("map.exr"), O_RDONLY);
    ssize_t size = read(fd, bytes, sizeof bytes);
    close(fd);
    char *place = memmem(bytes, size, text, sizeof text - 1);
    cr_assert_not_null(place);
    memcpy(mempcpy(place, attribute, sizeof attribute - 1), &ap1, sizeof ap1);
    struct env_map *map = read_path(scratch_write("map.exr", bytes, size), false, &err);
    cr_assert(plain && map, "%s", err.message);
    float stored[3], found[3];
    rgbe_decode(plain->texels[0], stored);
    rgbe_decode(map->texels[0], found);
    for (int i = 0; i < 3; i++) /* both are rounded */
        cr_expect_float_eq(found[i],
                           from_ap1[i][0] * stored[0] + from_ap1[i][1] * stored[1] +
                               from_ap1[i][2] * stored[2],
                           2.5);
    env_map_destroy(plain);
    env_map_destroy(map);
}

/* Smooth, so that the lossy compressions keep it, and higher than a block of any. */
Test(env_files, every_openexr_compression_gives_the_picture)
{
    enum { WIDTH = 21, HEIGHT = 289 };
    static ImfRgba pixels[EXR_TOP + HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            ImfFloatToHalf(128 + x, &pixels[EXR_TOP + y][x].r);
            ImfFloatToHalf(100 + y / 4.0F, &pixels[EXR_TOP + y][x].g);
            ImfFloatToHalf(60, &pixels[EXR_TOP + y][x].b);
        }
    for (int compression = 0; compression <= EXR_COMPRESSION_DWAB; compression++) {
        ImfHeader *header = ImfNewHeader();
        ImfHeaderSetDisplayWindow(header, 0, 0, WIDTH - 1, HEIGHT - 1);
        ImfHeaderSetDataWindow(header, 0, EXR_TOP, WIDTH - 1, EXR_TOP + HEIGHT - 1);
        ImfHeaderSetCompression(header, compression);
        ImfOutputFile *file = ImfOpenOutputFile(scratch_path("map.exr"), header, IMF_WRITE_RGB);
        cr_assert(file && ImfOutputSetFrameBuffer(file, pixels[0], 1, WIDTH) &&
                  ImfOutputWritePixels(file, HEIGHT) && ImfCloseOutputFile(file));
        ImfDeleteHeader(header);
        struct error err;
        struct env_map *map = read_path(scratch_path("map.exr"), false, &err);
        cr_assert_not_null(map, "compression %d: %s", compression, err.message);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                float rgb[3];
                rgbe_decode(map->texels[y * WIDTH + x], rgb);
                cr_assert(fabs(rgb[0] / (128.0 + x) - 1) < 0.03 &&
                              fabs(rgb[1] / (100 + y / 4.0) - 1) < 0.03 &&
                              fabs(rgb[2] / 60.0 - 1) < 0.03,
                          "compression %d at %d, %d", compression, x, y);
            }
        env_map_destroy(map);
        cr_assert(scratch_run("head -c -20 map.exr >cut.exr"));
        expect_refusal(scratch_path("cut.exr"), false, "incomplete");
    }
}

Test(env_files, a_bad_openexr_file_is_told_its_fault)
{
    struct exr_kind kind = {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_NONE, EXR_PIXEL_HALF,
                            .channels = "RGB"};
    expect_refusal(write_exr(kind), true, "cannot be uploaded");
    cr_assert(scratch_run("head -c 2000 map.exr >cut.exr"));
    expect_refusal(scratch_path("cut.exr"), false, "incomplete");
    kind.cropped = true;
    expect_refusal(write_exr(kind), false, "display window");
    kind.cropped = false;
    kind.channels = "RZ";
    expect_refusal(write_exr(kind), false, "no G channel");
    kind.storage = EXR_STORAGE_DEEP_SCANLINE;
    expect_refusal(write_exr(kind), false, "deep");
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
    struct env_map *map = read_path(fixture_shared("data/env/sunrise_1k.hdr"), false, &err);
    cr_assert_not_null(map, "%s", err.message);
    float sun[3];
    rgbe_decode(map->texels[233 * map->width + 613], sun);
    cr_expect(sun[0] == 222208 && sun[1] == 154624 && sun[2] == 44032);
    cr_expect_float_eq(mean_luminance(map), 1.272, 0.001);
    env_map_destroy(map);

    map = read_path(fixture_shared("data/env/studio_small_09_1k.exr"), false, &err);
    cr_assert_not_null(map, "%s", err.message);
    cr_expect(map->width == 1024 && mean_luminance(map) > 0.1);
    env_map_destroy(map);

    map = read_path(fixture_shared("data/env/venice_sunset_1k_dwab.exr"), false, &err);
    cr_assert_not_null(map, "%s", err.message);
    cr_expect_float_eq(mean_luminance(map), 0.498, 0.02);
    env_map_destroy(map);
}
