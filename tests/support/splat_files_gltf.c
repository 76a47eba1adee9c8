#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "tests/support/splat_files.h"

#define EXTENSION "KHR_gaussian_splatting"

enum { SHORT = 5122, UNSIGNED_BYTE = 5121, FLOAT = 5126 };
enum { POSITION, ROTATION, SCALE, OPACITY, DC, FIRST_HARMONIC };

struct attribute {
    char name[64];
    int components, type;
};

static int append(struct gltf_file *gltf, const char *key, json_t *item)
{
    json_t *array = json_object_get(gltf->root, key);
    json_array_append_new(array, item);
    return (int)json_array_size(array) - 1;
}

static void pad(struct bytes *data, char filler)
{
    while (data->size % 4 != 0)
        put_bytes(data, &filler, 1);
}

/* A view of all that was put since `start`. */
static int add_view(struct gltf_file *gltf, size_t start, size_t stride)
{
    json_t *view = json_pack("{sisIsI}", "buffer", 0, "byteOffset", (json_int_t)start, "byteLength",
                             (json_int_t)(gltf->data.size - start));
    if (stride > 0)
        json_object_set_new(view, "byteStride", json_integer((json_int_t)stride));
    pad(&gltf->data, 0);
    return append(gltf, "bufferViews", view);
}

static struct attribute describe(int index, enum gltf_storage storage)
{
    static const char *const names[] = {"POSITION", "ROTATION", "SCALE", "OPACITY"};
    struct attribute attribute = {.components = index == ROTATION ? 4 : 3 - 2 * (index == OPACITY),
                                  .type = FLOAT};
    const char *prefix = storage == GLTF_EARLY_DRAFT ? "_" : EXTENSION ":";
    int band = index < DC ? 0 : (int)sqrt(index - DC);
    if (index < DC)
        snprintf(attribute.name, sizeof attribute.name, "%s%s", index == POSITION ? "" : prefix,
                 names[index]);
    else
        snprintf(attribute.name, sizeof attribute.name, "%sSH_DEGREE_%d_COEF_%d", prefix, band,
                 index - DC - band * band);
    if (storage == GLTF_QUANTISED && (index == ROTATION || index == OPACITY))
        attribute.type = index == ROTATION ? SHORT : UNSIGNED_BYTE;
    if (storage == GLTF_EARLY_DRAFT && index == OPACITY)
        return (struct attribute){"COLOR_0", 4, UNSIGNED_BYTE};
    return attribute;
}

static float value_of(const struct splat *splat, int index, int component,
                      enum gltf_storage storage)
{
    bool draft = storage == GLTF_EARLY_DRAFT;
    switch (index) {
    case POSITION:
        return splat->position[component];
    case ROTATION:
        return splat->rotation[(component + 1) % 4];
    case SCALE:
        return draft ? logf(splat->scale[component]) : splat->scale[component];
    case OPACITY:
        return draft && component < 3 ? 0.5F + SH_C0 * splat->dc[component] : splat->opacity;
    case DC:
        return splat->dc[component];
    default:
        return splat->sh[index - FIRST_HARMONIC][component];
    }
}

static void put_item(struct bytes *data, const struct splat *splat, int index,
                     const struct attribute *attribute, enum gltf_storage storage)
{
    for (int c = 0; c < attribute->components; c++) {
        float value = value_of(splat, index, c, storage);
        if (attribute->type == FLOAT)
            put_bytes(data, &value, sizeof value);
        else
            put_bytes(data,
                      &(long){lroundf(value * (attribute->type == SHORT ? 32767.0F : 255.0F))},
                      attribute->type == SHORT ? 2 : 1);
    }
}

/* Puts attributes `first` to `last` side by side in one view. */
static void add_attributes(struct gltf_file *gltf, json_t *names, const struct splat_list *splats,
                           int first, int last, enum gltf_storage storage)
{
    static const char *const shapes[] = {"", "SCALAR", "", "VEC3", "VEC4"};
    struct attribute attributes[FIRST_HARMONIC + SH_REST_LIMIT];
    for (int index = first; index <= last; index++)
        attributes[index] = describe(index, storage);
    size_t start = gltf->data.size;
    for (uint32_t i = 0; i < splats->count; i++)
        for (int index = first; index <= last; index++)
            put_item(&gltf->data, &splats->items[i], index, &attributes[index], storage);
    int view = add_view(gltf, start,
                        first < last ? (gltf->data.size - start) / max_u64(splats->count, 1) : 0);
    for (int index = first, offset = 0; index <= last;
         offset += 4 * attributes[index++].components) {
        const struct attribute *attribute = &attributes[index];
        json_t *accessor =
            json_pack("{sisisisisssb}", "bufferView", view, "byteOffset", offset, "componentType",
                      attribute->type, "count", splats->count, "type",
                      shapes[attribute->components], "normalized", attribute->type != FLOAT);
        json_object_set_new(names, attribute->name,
                            json_integer(append(gltf, "accessors", accessor)));
    }
}

static json_t *add_primitive(struct gltf_file *gltf, const struct splat_list *splats,
                             enum gltf_storage storage)
{
    json_t *names = json_object();
    json_t *extension =
        json_pack("{ssss}", "kernel", "ellipse", "colorSpace", "srgb_rec709_display");
    int last = storage == GLTF_EARLY_DRAFT ? OPACITY : DC + (int)sh_rest_count(splats->degree);
    if (storage == GLTF_SPZ) {
        struct bytes spz = write_spz(splats, (struct spz_recipe){.version = 3});
        size_t start = gltf->data.size;
        put_bytes(&gltf->data, spz.data, spz.size);
        bytes_free(&spz);
        json_object_set_new(extension, "extensions",
                            json_pack("{s{si}}", EXTENSION "_compression_spz_2", "bufferView",
                                      add_view(gltf, start, 0)));
    } else if (storage == GLTF_INTERLEAVED) {
        add_attributes(gltf, names, splats, 0, last, storage);
    } else {
        for (int index = 0; index <= last; index++)
            add_attributes(gltf, names, splats, index, index, storage);
    }
    json_t *extensions =
        json_pack("{so}", storage == GLTF_EARLY_DRAFT ? "unknown" : EXTENSION, extension);
    return json_pack("{sisoso}", "mode", 0, "attributes", names, "extensions", extensions);
}

json_t *gltf_add(struct gltf_file *gltf, const struct splat_list *splats, enum gltf_storage storage)
{
    if (!gltf->root)
        gltf->root = json_pack("{s{ss} si s[{s[]}] s[] s[] s[] s[] s[]}", "asset", "version", "2.0",
                               "scene", 0, "scenes", "nodes", "nodes", "meshes", "accessors",
                               "bufferViews", "buffers");
    int mesh = append(gltf, "meshes",
                      json_pack("{s[o]}", "primitives", add_primitive(gltf, splats, storage)));
    json_t *node = json_pack("{si}", "mesh", mesh);
    json_t *scene = json_array_get(json_object_get(gltf->root, "scenes"), 0);
    json_array_append_new(json_object_get(scene, "nodes"),
                          json_integer(append(gltf, "nodes", node)));
    return node;
}

static struct bytes finish_text(struct gltf_file *gltf, const char *uri)
{
    append(gltf, "buffers",
           json_pack("{sIss*}", "byteLength", (json_int_t)gltf->data.size, "uri", uri));
    char *text = json_dumps(gltf->root, JSON_COMPACT);
    json_decref(gltf->root);
    return (struct bytes){(uint8_t *)text, strlen(text), strlen(text)};
}

struct bytes write_glb(struct gltf_file *gltf)
{
    struct bytes text = finish_text(gltf, NULL);
    pad(&text, ' ');
    struct bytes file = {0};
    put_text(&file, "glTF");
    put_bytes(&file, (const uint32_t[]){2, 28 + text.size + gltf->data.size, text.size}, 12);
    put_text(&file, "JSON");
    put_bytes(&file, text.data, text.size);
    put_u32(&file, gltf->data.size);
    put_bytes(&file, "BIN", 4);
    put_bytes(&file, gltf->data.data, gltf->data.size);
    bytes_free(&text);
    bytes_free(&gltf->data);
    return file;
}

static struct bytes data_uri(const struct bytes *data)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    struct bytes uri = {0};
    put_text(&uri, "data:application/octet-stream;base64,");
    for (size_t at = 0; at < data->size; at += 3) {
        size_t taken = min_u64(data->size - at, 3);
        uint32_t group = 0;
        for (size_t i = 0; i < taken; i++)
            group |= (uint32_t)data->data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            put_bytes(&uri, i <= taken ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
    put_bytes(&uri, "", 1);
    return uri;
}

struct file_set write_gltf(struct gltf_file *gltf, const char *uri, const char *data_name)
{
    struct bytes embedded = uri ? (struct bytes){0} : data_uri(&gltf->data);
    struct file_set set = {
        {{"scene.gltf", finish_text(gltf, uri ? uri : (const char *)embedded.data)},
         {"", gltf->data}},
        2};
    snprintf(set.files[1].name, sizeof set.files[1].name, "%s",
             data_name ? data_name : "unused.bin");
    bytes_free(&embedded);
    return set;
}
