#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <webp/encode.h>
#include <zip.h>

#include "renderer/base/numbers.h"
#include "tests/support/splat_files.h"

enum { LOW, HIGH, SCALES, COLORS, QUATS, LABELS, CENTROIDS, IMAGES, PALETTE = 4096 };
static const char *const names[IMAGES] = {"0 low.webp",      "1 high.webp",  "2 scales.webp",
                                          "3 sh0.webp",      "4 quats.webp", "5 labels.webp",
                                          "6 centroids.webp"};
/* Every value is quantised evenly within plus or minus these. */
#define MEAN_RANGE 3.0
#define SCALE_RANGE 10.0
#define COLOR_RANGE 4.0
#define HARMONIC_RANGE 0.5

static uint8_t byte_of(double value, double range)
{
    return (uint8_t)quantise(value, -range, range, 255);
}

static void encode_rotation(const float q[4], unsigned version, uint8_t pixel[4])
{
    float three[3];
    pixel[3] = (uint8_t)(252 + smallest_three(q, three));
    double sine = hypotf(hypotf(q[1], q[2]), q[3]);
    double length = atan2(sine, fabsf(q[0])) / M_PI_2;
    for (int i = 0; i < 3; i++)
        pixel[i] = version < 3 ? byte_of(three[i], M_SQRT1_2)
                               : 1 + quantise(q[i + 1] / sine * copysign(length, q[0]), -1, 1, 254);
}

static void encode_splat(const struct splat *splat, size_t index, struct sog_recipe recipe,
                         uint8_t (*images[IMAGES])[4])
{
    encode_rotation(splat->rotation, recipe.version, images[QUATS][index]);
    for (int i = 0; i < 3; i++) {
        float p = splat->position[i];
        uint32_t code = quantise(copysignf(log1pf(fabsf(p)), p), -MEAN_RANGE, MEAN_RANGE, 65535);
        images[LOW][index][i] = code & 255;
        images[HIGH][index][i] = code >> 8;
        images[SCALES][index][i] = byte_of(logf(splat->scale[i]), SCALE_RANGE);
        images[COLORS][index][i] = byte_of(splat->dc[i], COLOR_RANGE);
        images[LOW + i][index][3] = recipe.rotations_in_alpha ? images[QUATS][index][i] : 0;
    }
    const uint8_t opacities[] = {byte_of(log(splat->opacity / (1.0 - splat->opacity)), COLOR_RANGE),
                                 quantise(splat->opacity, 0, 1, 255),
                                 quantise(sqrtf(splat->opacity), 0, 1, 204)};
    images[COLORS][index][3] = opacities[recipe.version - 1];
    memcpy(images[LABELS][index], &(uint32_t){index % PALETTE}, 4);
}

static void add_image(struct file_set *set, int role, const void *pixels, int width, int height)
{
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter writer;
    cr_assert(WebPConfigInit(&config) && WebPConfigLosslessPreset(&config, 1) &&
              WebPPictureInit(&picture));
    WebPMemoryWriterInit(&writer);
    config.exact = 1; /* colours matter where alpha is zero */
    picture.use_argb = 1;
    picture.width = width;
    picture.height = height;
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &writer;
    cr_assert(WebPPictureImportRGBA(&picture, pixels, 4 * width) && WebPEncode(&config, &picture));
    struct named_file *file = &set->files[set->count++];
    snprintf(file->name, sizeof file->name, "%s", names[role]);
    put_bytes(&file->content, writer.mem, writer.size);
    WebPPictureFree(&picture);
    WebPMemoryWriterClear(&writer);
}

static json_t *repeated(double value, int count)
{
    json_t *array = json_array();
    while (count-- > 0)
        json_array_append_new(array, json_real(value));
    return array;
}

static json_t *describe(bool by_range, double range, int channels, const char *first,
                        const char *second)
{
    json_t *part = json_pack("{s:[ss*]}", "files", first, second);
    if (by_range) {
        json_object_set_new(part, "mins",
                            channels == 1 ? json_real(-range) : repeated(-range, channels));
        json_object_set_new(part, "maxs",
                            channels == 1 ? json_real(range) : repeated(range, channels));
        return part;
    }
    json_t *codebook = json_array();
    for (int byte = 0; byte < 256; byte++)
        json_array_append_new(codebook, json_real(range * (byte / 127.5 - 1)));
    json_object_set_new(part, "codebook", codebook);
    return part;
}

static struct bytes write_meta(const struct splat_list *splats, struct sog_recipe recipe)
{
    bool old = recipe.version == 1;
    json_t *meta =
        json_pack("{so so so ss*}", "means", describe(true, MEAN_RANGE, 3, names[LOW], names[HIGH]),
                  "scales", describe(old, SCALE_RANGE, 3, names[SCALES], NULL), "sh0",
                  describe(old, COLOR_RANGE, 4, names[COLORS], NULL), "model", recipe.model);
    if (!recipe.rotations_in_alpha)
        json_object_set_new(meta, "quats", json_pack("{s[s]}", "files", names[QUATS]));
    if (splats->degree > 0)
        json_object_set_new(meta, "shN",
                            describe(old, HARMONIC_RANGE, 1, names[CENTROIDS], names[LABELS]));
    if (old)
        json_object_set_new(json_object_get(meta, "means"), "shape",
                            json_pack("[ii]", splats->count, 3));
    else
        json_object_update_new(
            meta, json_pack("{sisi}", "version", recipe.version, "count", splats->count));
    char *text = json_dumps(meta, JSON_COMPACT | JSON_REAL_PRECISION(5));
    json_decref(meta);
    return (struct bytes){(uint8_t *)text, strlen(text), strlen(text)};
}

struct file_set write_sog(const struct splat_list *splats, struct sog_recipe recipe)
{
    int side = (int)ceil(sqrt(splats->count)) + 1;
    unsigned rest = sh_rest_count(splats->degree);
    size_t entries = min_u64(splats->count, PALETTE);
    uint8_t(*images[IMAGES])[4];
    for (int role = 0; role < IMAGES; role++)
        images[role] = calloc(role == CENTROIDS ? PALETTE * 24 : side * side, 4);
    for (size_t i = 0; i < splats->count; i++)
        encode_splat(&splats->items[i], i, recipe, images);
    for (size_t i = 0; i < entries * rest * 3; i++)
        images[CENTROIDS][i / 3][i % 3] = byte_of(
            stored_harmonic(&splats->items[i / 3 / rest], i / 3 % rest, i % 3), HARMONIC_RANGE);
    struct file_set set = {{{"meta.json", write_meta(splats, recipe)}}, 1};
    for (int role = 0; role < IMAGES; role++) {
        if (role == CENTROIDS && rest > 0)
            add_image(&set, role, images[role], 64 * (int)rest, (int)divide_up(entries, 64));
        else if (role < LABELS || rest > 0)
            add_image(&set, role, images[role], side, side);
        free(images[role]);
    }
    return set;
}

struct bytes zip_files(const struct file_set *set, const char *folder, bool deflated)
{
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    zip_source_keep(memory);
    for (size_t i = set->count; i-- > 0;) {
        char path[256];
        snprintf(path, sizeof path, "%s%s", folder, set->files[i].name);
        const struct bytes *content = &set->files[i].content;
        zip_int64_t index =
            zip_file_add(zip, path, zip_source_buffer(zip, content->data, content->size, 0), 0);
        cr_assert_eq(
            zip_set_file_compression(zip, index, deflated ? ZIP_CM_DEFLATE : ZIP_CM_STORE, 0), 0);
        zip_file_set_mtime(zip, index, 1000000000, 0);
    }
    cr_assert(zip_close(zip) == 0 && zip_source_open(memory) == 0);
    struct bytes file = {0};
    char block[65536];
    for (zip_int64_t got; (got = zip_source_read(memory, block, sizeof block)) > 0;)
        put_bytes(&file, block, got);
    zip_source_close(memory);
    zip_source_free(memory);
    return file;
}
