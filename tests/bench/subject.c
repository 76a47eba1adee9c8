#include "tests/bench/subject.h"

#include <jansson.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "shaders/layout/choices.h"

/* A moving object's size, and how far it goes, against the scene's size. */
#define OBJECT_SHARE 0.1

static bool start_daemon(struct subject *subject, struct error *err)
{
    struct path tokens = bench_path(subject->bench, "tokens");
    struct path maps = bench_path(subject->bench, "maps");
    enum { FIXED = 5 };
    const char *arguments[FIXED + SUBJECT_COPIES + 3] = {"serve", "--listen", "127.0.0.1:0",
                                                         "--token-file", tokens.text};
    struct path named[SUBJECT_COPIES + 1], object;
    if (subject->path) {
        subject->id = "copy0";
        for (int copy = 0; copy <= SUBJECT_COPIES; copy++) {
            snprintf(named[copy].text, sizeof named[copy].text, "copy%d:%s", copy, subject->path);
            arguments[FIXED + copy] = named[copy].text;
        }
        snprintf(object.text, sizeof object.text, "object:%s", subject->bench->object);
        arguments[FIXED + SUBJECT_COPIES + 1] = object.text;
    } else {
        arguments[FIXED] = maps.text;
    }
    return daemon_start(subject->bench, arguments, &subject->daemon, err);
}

bool subject_read_metrics(struct subject *subject, struct client *client, struct error *err)
{
    if (!client_get(client, "/metrics", err))
        return false;
    static const char memory_label[] = "\nrelightd_gpu_memory_bytes ";
    const char *memory = strstr(client->body, memory_label);
    const char *device = strstr(client->body, "\nrelightd_device_info{");
    if (!memory || !device || sscanf(device, "%*[^\"]\"%127[^\"]", subject->device) != 1)
        return error_set(err, ERROR_SYSTEM, "/metrics lacks the device or its memory");
    subject->gpu_bytes = strtod(memory + strlen(memory_label), NULL);
    return true;
}

static double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* Cameras from all through the scene's file, or else a full turn of the orbit. */
static void choose_views(struct subject *subject, const json_t *cameras)
{
    size_t count = json_array_size(cameras);
    subject->has_cameras = count > 0;
    subject->view_count = count > 0 ? (unsigned)min_u64(count, VIEW_LIMIT) : VIEW_LIMIT;
    for (unsigned i = 0; i < subject->view_count; i++) {
        struct view *view = &subject->views[i];
        size_t index = i * count / subject->view_count;
        const json_t *camera = json_array_get(cameras, index);
        if (camera) {
            snprintf(view->placement, sizeof view->placement, "camera=%zu", index);
            view->cx = number_in(camera, "cx") / number_in(camera, "width");
            view->cy = number_in(camera, "cy") / number_in(camera, "height");
        } else {
            snprintf(view->placement, sizeof view->placement, "yaw=%udeg", i * 360 / VIEW_LIMIT);
            view->cx = view->cy = 0.5;
        }
    }
}

static struct v3 vector_in(const json_t *object, const char *key)
{
    double numbers[3];
    for (size_t i = 0; i < 3; i++)
        numbers[i] = json_number_value(json_array_get(json_object_get(object, key), i));
    return v3_load(numbers);
}

static double size_of(const json_t *scene)
{
    const json_t *box = json_object_get(scene, "subject");
    return v3_length(v3_sub(vector_in(box, "max"), vector_in(box, "min")));
}

static struct v3 centre_of(const json_t *scene)
{
    const json_t *box = json_object_get(scene, "subject");
    return v3_scale(v3_add(vector_in(box, "max"), vector_in(box, "min")), 0.5);
}

static const char *object_id(const struct subject *subject)
{
    return subject->path ? "object" : "ellipsoid";
}

static json_t *describe(const char *id, struct client *client, struct error *err)
{
    char target[64];
    snprintf(target, sizeof target, "/v1/scenes/%s", id);
    client->keeps_large_bodies = true;
    if (!client_get(client, target, err))
        return NULL;
    json_t *scene = json_loadb(client->body, client->body_size, 0, NULL);
    if (!scene)
        error_set(err, ERROR_SYSTEM, "%s gave no JSON", target);
    return scene;
}

static bool read_descriptions(struct subject *subject, struct client *client, struct error *err)
{
    json_t *scene = describe(subject->id, client, err);
    json_t *object = scene ? describe(object_id(subject), client, err) : NULL;
    const char *materials = json_string_value(json_object_get(scene, "materials"));
    bool is_read = object != NULL;
    subject->splats = json_integer_value(json_object_get(scene, "splats"));
    subject->base = vector_in(scene, "base");
    subject->is_capture = materials && strcmp(materials, "stored") != 0;
    subject->up = v3_unit(v3_sub(centre_of(scene), subject->base));
    subject->size = size_of(scene);
    subject->object_size = size_of(object);
    choose_views(subject, json_object_get(scene, "cameras"));
    json_decref(scene);
    json_decref(object);
    return is_read;
}

bool subject_start(struct subject *subject, struct size first_size, struct error *err)
{
    if (!start_daemon(subject, err))
        return false;
    char target[128];
    snprintf(target, sizeof target, "/v1/render?scene=%s&width=%d&height=%d", subject->id,
             first_size.width, first_size.height);
    struct client client;
    bool shown =
        subject_connect(subject, USER_MAIN, &client, err) && client_get(&client, target, err);
    subject->first_png_ms = clock_ms() - subject->daemon.started;
    subject->host_peak_bytes = daemon_peak_memory_bytes(&subject->daemon);
    bool started = shown && subject_read_metrics(subject, &client, err) &&
                   read_descriptions(subject, &client, err);
    client_close(&client);
    return started;
}

bool subject_connect(const struct subject *subject, enum user user, struct client *client,
                     struct error *err)
{
    return client_open(client, subject->daemon.port, subject->bench->tokens[user], err);
}

struct size shot_size(const struct shot *shot, const struct bench *bench)
{
    return shot->size.width > 0 ? shot->size : bench->size;
}

/* From -0.5 to 0.5. */
struct spot {
    double u, v;
};

/* Multiples of two irrational numbers fill the square evenly and never meet again. */
static struct spot next_spot(void)
{
    static atomic_uint serial;
    double step = atomic_fetch_add(&serial, 1) + 1;
    return (struct spot){fmod(step * M_SQRT2, 1) - 0.5, fmod(step * M_PI, 1) - 0.5};
}

static void print_place(FILE *out, const char *name, struct v3 place)
{
    fprintf(out, ",%%22%s%%22:[%.9g,%.9g,%.9g]", name, place.x, place.y, place.z);
}

static struct v3 next_place(const struct subject *subject, double reach)
{
    struct spot spot = next_spot();
    return v3_add(subject->base, (struct v3){reach * spot.u, 0, reach * spot.v});
}

/* Together they cover as much ground as one would. */
static void print_objects(FILE *out, const struct subject *subject, const char *object, int count)
{
    double size = OBJECT_SHARE * subject->size;
    fputs("objects=[", out);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s%%7B%%22scene%%22:%%22%s%%22", i ? "," : "", object);
        print_place(out, "position", next_place(subject, count > 1 ? 4 * size : size));
        fprintf(out, ",%%22scale%%22:%g%%7D", size / sqrt(count) / subject->object_size);
    }
    fputs("]", out);
}

static void print_lamp(FILE *out, const struct subject *subject, const char *type)
{
    double size = subject->size;
    fprintf(out, "lights=[%%7B%%22type%%22:%%22%s%%22,%%22size%%22:%g,%%22intensity%%22:%g", type,
            size / 10, size * size);
    print_place(out, "position", v3_add(next_place(subject, size), v3_scale(subject->up, size)));
    print_place(out, "target", subject->base);
    fputs("%7D]", out);
}

void subject_query(const struct subject *subject, const struct shot *shot, unsigned view,
                   const char *object, char query[QUERY_SIZE])
{
    const struct view *from = &subject->views[view];
    struct size size = shot_size(shot, subject->bench);
    struct spot spot = next_spot();
    FILE *out = fmemopen(query, QUERY_SIZE, "w");
    if (!out)
        abort();
    fprintf(out, "width=%d&height=%d&%s&%s&", size.width, size.height, from->placement,
            shot->parameters);
    if (shot->motion == MOVE_CAMERA)
        fprintf(out, "cx=%.5f&cy=%.5f", from->cx * size.width + spot.u,
                from->cy * size.height + spot.v);
    else if (shot->motion == MOVE_LIGHT)
        fprintf(out, "azimuth=%.7f&elevation=%.7f", 2 * M_PI * spot.u, 0.6 + spot.v / 2);
    else if (shot->motion == MOVE_MAP)
        fprintf(out, "env_rotation=%.7f", 2 * M_PI * spot.u);
    else if (shot->motion == MOVE_OBJECT || shot->motion == MOVE_CROWD)
        print_objects(out, subject, object, shot->motion == MOVE_CROWD ? OBJECT_LIMIT : 1);
    else
        print_lamp(out, subject, shot->motion == MOVE_SPOT ? "spot" : "area");
    fclose(out);
}

bool subject_render(const struct subject *subject, const struct shot *shot, unsigned view,
                    struct client *client, struct error *err)
{
    char query[QUERY_SIZE], target[QUERY_SIZE + 64];
    subject_query(subject, shot, view, object_id(subject), query);
    snprintf(target, sizeof target, "/v1/render?scene=%s&%s", subject->id, query);
    return client_get(client, target, err);
}
