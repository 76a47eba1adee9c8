#include <stdlib.h>
#include <unistd.h>

#include "renderer/image/encode.h"
#include "renderer/image/png_read.h"
#include "server/catalog/builtins.h"
#include "server/cli/commands.h"
#include "server/cli/terminal.h"

static bool print_query(const char *path, struct error *err)
{
    struct image image = {0};
    char *query = NULL;
    if (!png_decode_file(path, &image, &query, err))
        return false;
    image_free(&image);
    if (!query)
        return error_set(err, ERROR_NOT_FOUND,
                         "%s holds no query: another program made it, or saved it again", path);
    /* Our queries are percent-encoded already, so this changes only a forged one. */
    for (const unsigned char *letter = (unsigned char *)query; *letter; letter++)
        printf(*letter < ' ' || *letter > '~' ? "%%%02X" : "%c", *letter);
    putchar('\n');
    free(query);
    return true;
}

/* jansson leaves U+007F to U+009F as they are, and a terminal may obey them. */
static int print_escaped(const char *text, size_t size, void *unused)
{
    (void)unused;
    const unsigned char *bytes = (const unsigned char *)text;
    for (size_t i = 0; i < size; i++) {
        bool is_wide = bytes[i] == 0xC2 && i + 1 < size && bytes[i + 1] < 0xA0;
        i += is_wide;
        printf(is_wide || bytes[i] == 0x7F ? "\\u%04X" : "%c", bytes[i]);
    }
    return 0;
}

static void print_value(const json_t *value)
{
    /* With all 17 digits, 0.4 would print as 0.40000000000000002. */
    json_dump_callback(value, print_escaped, NULL, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

/* A line for each member and each camera, which a person can take in. */
static void print_json(json_t *scene)
{
    const char *name, *separator = "{";
    json_t *value;
    json_object_foreach(scene, name, value)
    {
        printf("%s\n  \"%s\": ", separator, name);
        separator = ",";
        if (!json_is_object(json_array_get(value, 0))) {
            print_value(value);
            continue;
        }
        for (size_t i = 0; i < json_array_size(value); i++) {
            printf("%s\n    ", i == 0 ? "[" : ",");
            print_value(json_array_get(value, i));
        }
        printf("\n  ]");
    }
    printf("\n}\n");
}

static bool print_scene(struct catalog *catalog, const char *id, struct error *err)
{
    struct catalog_query query = {.scene = id, .info_only = true};
    struct catalog_hold hold = {0};
    if (!acquire_with_progress(catalog, &query, &hold, err))
        return false;
    json_t *json = catalog_describe(catalog, &hold, NULL, err);
    catalog_release(catalog, &hold);
    if (!json)
        return false;
    print_json(json);
    json_decref(json);
    return true;
}

/* One bad file does not hide the others. */
static bool print_each_scene(struct catalog *catalog, const char *path, struct error *err)
{
    json_t *list = catalog_list(catalog, CATALOG_SCENE, err), *scene;
    if (!list)
        return false;
    size_t index, found = 0;
    bool ok = terminal_say_unreadable(list) == 0 ||
              error_set(err, ERROR_UNREADABLE, "some of %s could not be searched", path);
    json_array_foreach(json_object_get(list, "scenes"), index, scene)
    {
        const char *id = json_string_value(json_object_get(scene, "id"));
        if (is_builtin_id(CATALOG_SCENE, id))
            continue;
        found++;
        struct error fault = {0};
        if (print_scene(catalog, id, &fault))
            continue;
        if (!ok)
            terminal_say("%s", err->message);
        *err = fault;
        ok = false;
    }
    json_decref(list);
    return found ? ok : error_set(err, ERROR_NOT_FOUND, "there is no scene in %s", path);
}

bool command_info(const struct options *options, struct error *err)
{
    const char *path = options->operands[0];
    if (image_format_of_path(path) == FORMAT_PNG)
        return print_query(path, err);

    bool builtin = is_builtin_id(CATALOG_SCENE, path) && access(path, F_OK) != 0;
    struct catalog_options where = {.paths = &path,
                                    .path_count = builtin ? 0 : 1,
                                    .cameras = options->cameras,
                                    .load_memory = options->server.load_memory};
    struct catalog *catalog = catalog_create(&where, err);
    if (!catalog)
        return false;
    bool ok = builtin ? print_scene(catalog, path, err) : print_each_scene(catalog, path, err);
    catalog_destroy(catalog);
    return ok;
}
