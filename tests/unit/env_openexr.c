#include <ImfCRgbaFile.h>
#include <criterion/criterion.h>
#include <fcntl.h>
#include <openexr.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/env/texels.h"
#include "tests/support/maps.h"
#include "tests/support/scratch.h"

TestSuite(env_openexr, .timeout = 60);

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

Test(env_openexr, openexr_is_read_in_rows_and_tiles_of_halves_and_floats)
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
        map_expect_texels(write_exr(kinds[k]), EXR_WIDTH, texels, COUNT_OF(texels));
    }
}

/* The published matrices to linear sRGB, which take ACES's white to D65 by Bradford's. */
static const double from_ap0[3][3] = {
    {2.5217, -1.1341, -0.3876}, {-0.2765, 1.3727, -0.0962}, {-0.0154, -0.1530, 1.1684}};
static const double from_ap1[3][3] = {
    {1.7051, -0.6218, -0.0833}, {-0.1303, 1.1408, -0.0105}, {-0.0240, -0.1290, 1.1530}};

static const exr_attr_chromaticities_t ap0 = {0.7347F, 0.2653F, 0,        1,
                                              0.0001F, -0.077F, 0.32168F, 0.33767F};
static const exr_attr_chromaticities_t ap1 = {0.713F, 0.293F, 0.165F,   0.83F,
                                              0.128F, 0.044F, 0.32168F, 0.33767F};

Test(env_openexr, openexr_chromaticities_are_taken_to_srgb_and_its_white)
{
    for (int is_ap0 = 0; is_ap0 < 2; is_ap0++) {
        struct exr_kind kind = {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_ZIP, EXR_PIXEL_HALF,
                                .channels = "RGB", .chromaticities = is_ap0 ? &ap0 : &ap1};
        struct error err;
        struct env_map *map = map_read(write_exr(kind), false, &err);
        cr_assert_not_null(map, "%s", err.message);
        for (int y = 0; y < EXR_HEIGHT; y++)
            map_expect_converted(map->texels[y * EXR_WIDTH], is_ap0 ? from_ap0 : from_ap1,
                                 (const float[]){128, y, 7});
        env_map_destroy(map);
    }
}

/* The interface that writes DWA has no chromaticities, so a text of their length is made into them.
 */
Test(env_openexr, chromaticities_hold_for_dwa_too)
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
    struct env_map *plain = map_read(scratch_path("map.exr"), false, &err);

    char bytes[4096];
    int fd = open(scratch_path("map.exr"), O_RDONLY);
    ssize_t size = read(fd, bytes, sizeof bytes);
    close(fd);
    char *place = memmem(bytes, size, text, sizeof text - 1);
    cr_assert_not_null(place);
    memcpy(mempcpy(place, attribute, sizeof attribute - 1), &ap1, sizeof ap1);
    struct env_map *map = map_read(scratch_write("map.exr", bytes, size), false, &err);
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
Test(env_openexr, every_openexr_compression_gives_the_picture)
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
        struct env_map *map = map_read(scratch_path("map.exr"), false, &err);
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
        map_expect_refusal(scratch_path("cut.exr"), false, "incomplete");
    }
}

Test(env_openexr, a_bad_openexr_file_is_told_its_fault)
{
    struct exr_kind kind = {EXR_STORAGE_SCANLINE, EXR_COMPRESSION_NONE, EXR_PIXEL_HALF,
                            .channels = "RGB"};
    map_expect_refusal(write_exr(kind), true, "cannot be uploaded");
    cr_assert(scratch_run("head -c 2000 map.exr >cut.exr"));
    map_expect_refusal(scratch_path("cut.exr"), false, "incomplete");
    kind.cropped = true;
    map_expect_refusal(write_exr(kind), false, "display window");
    kind.cropped = false;
    kind.channels = "RZ";
    map_expect_refusal(write_exr(kind), false, "no G channel");
    kind.storage = EXR_STORAGE_DEEP_SCANLINE;
    map_expect_refusal(write_exr(kind), false, "deep");
}
