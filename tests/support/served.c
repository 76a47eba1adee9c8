#include "tests/support/served.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <unistd.h>

#include "renderer/camera/camera_set.h"
#include "renderer/params/request.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_files.h"

static const char *write_scene(const char *name, uint32_t count, const struct ply_recipe *ply)
{
    struct splat_list splats = random_splats(count, 0, 1);
    struct bytes file = ply ? write_ply(&splats, ply) : write_dot_splat(&splats);
    const char *path = scratch_write(name, file.data, file.size);
    bytes_free(&file);
    free(splats.items);
    return path;
}

const char *served_ply(const char *name, uint32_t count)
{
    return write_scene(name, count, &(struct ply_recipe){.properties = PLY_PLAIN});
}

const char *served_splat(const char *name, uint32_t count)
{
    return write_scene(name, count, NULL);
}

const char *served_gltf(const char *name, const char *uri)
{
#define ACCESSOR(offset, type)                                                                     \
    "{'bufferView':0,'componentType':5126,'count':1,'byteOffset':" #offset ",'type':'" #type "'}"
    const char *text = scratch_text(
        "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
        "'meshes':[{'primitives':[{'mode':0,'extensions':{'KHR_gaussian_splatting':{}},"
        "'attributes':{'POSITION':0,'KHR_gaussian_splatting:ROTATION':1,"
        "'KHR_gaussian_splatting:SCALE':2,'KHR_gaussian_splatting:OPACITY':3,"
        "'KHR_gaussian_splatting:SH_DEGREE_0_COEF_0':4}}]}],'accessors':[%s,%s,%s,%s,%s],"
        "'bufferViews':[{'buffer':0,'byteLength':56}],'buffers':[{'byteLength':56,'uri':'%s'}]}",
        ACCESSOR(0, VEC3), ACCESSOR(12, VEC4), ACCESSOR(28, VEC3), ACCESSOR(40, SCALAR),
        ACCESSOR(44, VEC3), uri);
    return scratch_write_text(name, request_quoted(text));
}

const char *served_gltf_buffer(const char *name, float x)
{
    const float numbers[] = {x, 0, 0, 0, 0, 0, 1, 0.3F, 0.3F, 0.3F, 1, 1, 0, -1};
    return scratch_write(name, numbers, sizeof numbers);
}

const char *served_cameras(const char *name, unsigned count)
{
    const char *path = scratch_write_text(name, "[");
    FILE *file = fopen(path, "a");
    cr_assert_not_null(file);
    for (unsigned i = 0; i < count; i++)
        fprintf(file,
                "%s{\"id\":%u,\"img_name\":\"view%u\",\"width\":32,\"height\":24,"
                "\"position\":[%u,0,-9],\"rotation\":[[1,0,0],[0,1,0],[0,0,1]],"
                "\"fx\":30,\"fy\":30}",
                i ? "," : "", i, i, i);
    fputc(']', file);
    cr_assert_eq(fclose(file), 0);
    return path;
}

const char *served_hdr(const char *name, uint8_t level)
{
    const char *text = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n";
    for (int texel = 0; texel < 8; texel++)
        text = scratch_text("%s%c%c%c\x80", text, level, level, level);
    return scratch_write_text(name, text);
}

void served_backdate(void)
{
    cr_assert(scratch_run("find . -type f -newermt '-1 minute' -exec touch -d '-1 hour' {} +"));
}

void served_settle(void)
{
    served_backdate();
    usleep(1050 * 1000);
}

enum { NOBODY = 65534 };

void served_drop_privileges(void)
{
    cr_assert(getuid() != 0 || setresuid(NOBODY, NOBODY, 0) == 0);
}

void served_regain_privileges(void)
{
    cr_assert(setresuid(0, 0, 0) == 0 || getuid() != NOBODY);
}

struct catalog *served_catalog(const char *const *names, struct catalog_options options)
{
    static const char *paths[8];
    for (; names && *names; names++) {
        const char *colon = strchr(*names, ':');
        int prefix = colon ? (int)(colon + 1 - *names) : 0;
        paths[options.path_count++] =
            scratch_text("%.*s%s", prefix, *names, scratch_path(*names + prefix));
    }
    options.paths = paths;
    struct error err = {0};
    struct catalog *catalog = catalog_create(&options, &err);
    cr_assert_not_null(catalog, "%s", err.message);
    return catalog;
}

const char *ids_in_list(const json_t *list)
{
    const char *ids = "";
    for (size_t i = 0; i < json_array_size(list); i++)
        ids = scratch_text("%s%s%s", ids, i ? " " : "",
                           json_string_value(json_object_get(json_array_get(list, i), "id")));
    return ids;
}

const char *served_ids(struct catalog *catalog, enum catalog_kind kind)
{
    struct error err = {0};
    json_t *list = catalog_list(catalog, kind, &err);
    cr_assert_not_null(list, "%s", err.message);
    const char *ids =
        ids_in_list(json_object_get(list, kind == CATALOG_SCENE ? "scenes" : "environments"));
    json_decref(list);
    return ids;
}

struct catalog_hold served_hold(struct catalog *catalog, struct catalog_query query)
{
    struct catalog_hold hold;
    struct error err = {0};
    cr_assert(catalog_acquire_wait(catalog, &query, NULL, &hold, &err), "%s", err.message);
    return hold;
}

uint32_t served_count(struct catalog *catalog, const char *id)
{
    struct catalog_hold hold = served_hold(catalog, ABOUT(id));
    uint32_t count = hold.info->count;
    catalog_release(catalog, &hold);
    return count;
}

const char *served_version(struct catalog *catalog, const char *id)
{
    struct catalog_hold hold = served_hold(catalog, ABOUT(id));
    const char *version = scratch_text("%s", hold.scene_version);
    catalog_release(catalog, &hold);
    return version;
}

struct catalog_query served_query(const char *id, const char *query)
{
    static struct frame_request request;
    struct error err = {0};
    frame_request_init(&request);
    cr_assert(frame_request_set_query(&request, query, &err), "%s", err.message);
    return (struct catalog_query){.scene = id, .params = &request.params, .info_only = true};
}

size_t served_camera_count(struct catalog *catalog, const char *id, const char *camera_file)
{
    const char *query = camera_file ? scratch_text("camera_file=%s", camera_file) : "";
    struct catalog_hold hold = served_hold(catalog, served_query(id, query));
    size_t count = hold.cameras ? hold.cameras->count : 0;
    catalog_release(catalog, &hold);
    return count;
}

const char *served_member(struct catalog *catalog, const char *id, const char *name)
{
    struct catalog_hold hold = served_hold(catalog, ABOUT(id));
    struct error err = {0};
    json_t *scene = catalog_describe(catalog, &hold, NULL, &err);
    catalog_release(catalog, &hold);
    char *text = json_dumps(json_object_get(scene, name), JSON_COMPACT | JSON_ENCODE_ANY);
    cr_assert_not_null(text, "%s: %s", name, err.message);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    const char *member = scratch_text("%s", text);
    free(text);
    json_decref(scene);
    return member;
}

void served_expect_error(struct catalog *catalog, struct catalog_query query, enum error_kind kind,
                         const char *words)
{
    struct catalog_hold hold;
    struct error err = {0};
    cr_assert_not(catalog_acquire_wait(catalog, &query, NULL, &hold, &err), "%s", query.scene);
    cr_expect(err.kind == kind && strstr(err.message, words), "%s: kind %d: %s", query.scene,
              err.kind, err.message);
    const char *folder = scratch_path("");
    cr_expect(!strstr(err.message, folder) || strstr(query.scene, folder) || strstr(words, folder),
              "%s", err.message);
}
