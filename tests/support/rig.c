#include "tests/support/rig.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>

#include "renderer/image/encode.h"
#include "renderer/image/png_read.h"
#include "tests/support/pictures.h"
#include "tests/support/reference.h"
#include "tests/support/requests.h"
#include "tests/support/scratch.h"
#include "tests/support/splat_reading.h"

enum { QUERY_SIZE = 8192 };

/* One of the members is set. */
struct belonging {
    struct gpu_scene *scene;
    struct gpu_env *env;
    struct camera_set *cameras;
    void *pixels;
};

static struct renderer *renderer;
static struct bytes belongings;
static pthread_mutex_t belongings_lock = PTHREAD_MUTEX_INITIALIZER;

static void keep(struct belonging belonging)
{
    struct error err;
    pthread_mutex_lock(&belongings_lock);
    bool kept = bytes_append(&belongings, &belonging, sizeof belonging, &err);
    pthread_mutex_unlock(&belongings_lock);
    cr_assert(kept, "%s", err.message);
}

void rig_open_within(uint64_t memory_budget)
{
    struct error err;
    struct gpu_options options = {.device = getenv("RELIGHTD_DEVICE"),
                                  .memory_budget = memory_budget};
    renderer = renderer_create(&options, &err);
    cr_assert_not_null(renderer, "%s", err.message);
}

void rig_open(void)
{
    rig_open_within(0);
}

void rig_close(void)
{
    const struct belonging *items = (const struct belonging *)belongings.data;
    for (size_t i = 0; i < belongings.size / sizeof *items; i++) {
        renderer_release_scene(renderer, items[i].scene);
        renderer_release_env(renderer, items[i].env);
        camera_set_destroy(items[i].cameras);
        free(items[i].pixels);
    }
    bytes_free(&belongings);
    renderer_destroy(renderer);
    renderer = NULL;
}

struct renderer *rig_renderer(void)
{
    return renderer;
}

/* `scene` is NULL where `err` says why. */
static struct rig_scene upload(struct scene *scene, struct error *err)
{
    cr_assert_not_null(scene, "%s", err->message);
    struct rig_scene result = {.info = *scene_info(scene),
                               .gpu = renderer_upload_scene(renderer, scene, err)};
    scene_destroy(scene);
    cr_assert_not_null(result.gpu, "%s", err->message);
    keep((struct belonging){.scene = result.gpu});
    return result;
}

struct rig_scene rig_builtin(enum scene_kind kind)
{
    struct error err;
    return upload(scene_builtin(kind, &err), &err);
}

struct rig_scene rig_upload(const struct cloud *cloud)
{
    struct error err;
    return upload(scene_from_splats(&cloud->header, cloud->splats, &err), &err);
}

struct rig_scene rig_load(const char *path)
{
    struct error err;
    return upload(load_path(path), &err);
}

const struct camera_set *rig_cameras(const char *path)
{
    struct error err;
    struct camera_text text;
    text.data = scratch_read(path, &text.size);
    struct camera_set *cameras = camera_set_parse(text, (struct camera_neighbours){0}, &err);
    cr_assert_not_null(cameras, "%s: %s", path, err.message);
    keep((struct belonging){.cameras = cameras});
    return cameras;
}

const struct gpu_env *rig_env(struct env_map *map)
{
    struct error err;
    cr_assert_not_null(map);
    struct gpu_env *env = renderer_upload_env(renderer, map, &err);
    env_map_destroy(map);
    cr_assert_not_null(env, "%s", err.message);
    keep((struct belonging){.env = env});
    return env;
}

const struct gpu_env *rig_builtin_env(const char *name)
{
    struct error err;
    return rig_env(env_map_builtin(name, &err));
}

__attribute__((format(printf, 2, 0))) static struct frame
resolve(const struct rig_scene *scene, const char *format, va_list arguments)
{
    char query[QUERY_SIZE];
    cr_assert_lt(vsnprintf(query, sizeof query, format, arguments), QUERY_SIZE);
    return request_resolve(query, &scene->info, scene->cameras);
}

struct frame rig_frame(const struct rig_scene *scene, const char *query, ...)
{
    va_list arguments;
    va_start(arguments, query);
    struct frame frame = resolve(scene, query, arguments);
    va_end(arguments);
    return frame;
}

static struct image inflated(struct image image, const struct frame_params *params)
{
    struct error err;
    struct image_file file;
    cr_assert(image_encode(&image, params, NULL, &file, &err) &&
                  png_decode(file.data, file.size, &image, NULL, &err),
              "%s", err.message);
    image_file_free(&file);
    return image;
}

struct image rig_draw(const struct rig_scene *scene, const char *query, ...)
{
    va_list arguments;
    va_start(arguments, query);
    struct frame frame = resolve(scene, query, arguments);
    va_end(arguments);
    struct object_scene objects[OBJECT_LIMIT];
    for (int i = 0; i < frame.params.objects.count; i++) {
        const char *id = frame.params.objects.ids + frame.params.objects.items[i].id;
        const struct rig_scene *other = &scene->others[strtol(id, NULL, 10)];
        objects[i] = (struct object_scene){.scene = other->gpu};
        v3_store(objects[i].up, v3_load(other->info.header.up));
    }
    struct draw_request request = {.frame = &frame,
                                   .scene = scene->gpu,
                                   .objects = objects,
                                   .env = frame.params.env[0] ? scene->env : NULL};
    struct error err;
    struct image image = {0};
    struct job_timing timing;
    cr_assert(renderer_draw(renderer, &request, &image, &timing, &err), "%s: %s", query,
              err.message);
    if (image_kind_is_deflated(image.kind))
        image = inflated(image, &frame.params);
    keep((struct belonging){.pixels = image.data.data});
    return image;
}

void rig_expect_reference(const struct rig_scene *scene, const struct cloud *cloud,
                          double least_psnr, const char *query)
{
    if (rig_frame(scene, "%s", query).params.mode != MODE_CAPTURED)
        query = scratch_text("%s&shadows=false", query);
    struct frame frame = rig_frame(scene, "%s", query);
    struct image expected = reference_draw(cloud, &frame);
    struct image found = rig_draw(scene, "%s", query);
    expect_picture(&found, &expected, least_psnr, query);
    /* By default blending may write the pixels itself. This way the shading pass does. */
    if (image_kind_needed(&frame.params, false) == IMAGE_DEFLATED) {
        found = rig_draw(scene, "%s&compression=small", query);
        expect_picture(&found, &expected, least_psnr, scratch_text("%s&compression=small", query));
    }
}
