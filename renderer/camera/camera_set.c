#include "renderer/camera/camera_set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/geometry.h"
#include "renderer/base/hash.h"
#include "renderer/base/json_text.h"
#include "renderer/base/source.h"
#include "renderer/camera/camera_build.h"
#include "renderer/camera/camera_survey.h"

struct camera_set *camera_set_create(enum camera_format format, size_t count, struct error *err)
{
    if (count > CAMERA_COUNT_LIMIT) {
        error_set(err, ERROR_UNREADABLE, "it has more than the limit of %d cameras",
                  CAMERA_COUNT_LIMIT);
        return NULL;
    }
    struct camera_set *set = malloc(sizeof *set);
    struct camera *cameras = calloc(count, sizeof *cameras);
    if (set && cameras) {
        *set = (struct camera_set){.format = format, .count = count, .cameras = cameras};
        return set;
    }
    free(set);
    free(cameras);
    error_out_of_memory(err);
    return NULL;
}

static bool copy_as_utf8(const char *text, char **copy, struct error *err)
{
    free(*copy);
    *copy = strdup(text);
    if (!*copy)
        return error_out_of_memory(err);
    json_t *checked = json_string(text);
    for (char *c = *copy; !checked && *c; c++)
        if ((unsigned char)*c > 127)
            *c = '?';
    json_decref(checked);
    return true;
}

bool camera_take_name(struct camera *camera, const char *name, struct error *err)
{
    return copy_as_utf8(name, &camera->name, err);
}

bool camera_lose(struct camera *camera, const struct error *cause, struct error *err)
{
    camera->lost = true;
    return copy_as_utf8(cause->message, &camera->fault, err);
}

bool camera_refuse_lens(struct camera *camera, const char *model, struct error *err)
{
    char fault[200];
    snprintf(fault, sizeof fault,
             "its lens, %.40s, cannot be drawn: undistort the data set, or give its pose with "
             "another lens",
             model);
    return copy_as_utf8(fault, &camera->fault, err);
}

bool camera_set_finish(struct camera_set *set, struct error *err)
{
    struct camera *placed = malloc(set->count * sizeof *placed);
    if (!placed)
        return error_out_of_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (!set->cameras[i].lost)
            placed[count++] = set->cameras[i];
    struct camera_set known = {.count = count, .cameras = placed};
    bool done = count > 0 ? camera_set_survey(&known, err)
                          : unreadable(err, "camera 0: %s", set->cameras[0].fault);
    set->survey = known.survey;
    free(placed);
    return done;
}

struct camera_set *camera_set_of_one(const struct camera *camera, struct error *err)
{
    struct camera_set *set = camera_set_create(CAMERAS_OF_SCENE, 1, err);
    if (!set)
        return NULL;
    set->cameras[0] = *camera;
    set->cameras[0].name = set->cameras[0].fault = NULL;
    if (camera_take_name(set->cameras, "", err) && camera_set_finish(set, err))
        return set;
    camera_set_destroy(set);
    return NULL;
}

void camera_set_destroy(struct camera_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++) {
        free(set->cameras[i].name);
        free(set->cameras[i].fault);
    }
    free(set->cameras);
    free(set);
}

enum likeness { UNLIKE, SAME_STEM, SAME_ENDING, SAME };

/* Trainers differ in whether they keep an image's folder and extension. */
static enum likeness likeness(const char *stored, const char *asked)
{
    if (strcmp(stored, asked) == 0)
        return SAME;
    size_t length = strlen(asked);
    const char *asked_extension = strrchr(asked, '.');
    const char *extension = strrchr(stored, '.'), *end = strchr(stored, '\0');
    for (const char *tail = stored; tail; tail = strpbrk(tail, "/\\")) {
        tail += strspn(tail, "/\\");
        if (strcmp(tail, asked) == 0)
            return SAME_ENDING;
        if (strncmp(tail, asked, length) == 0 && tail + length == extension)
            return SAME_STEM;
        if (asked_extension && *tail && end - tail == asked_extension - asked &&
            strncmp(tail, asked, (size_t)(end - tail)) == 0)
            return SAME_STEM;
    }
    return UNLIKE;
}

const struct camera *camera_set_find(const struct camera_set *set, const char *name,
                                     struct error *err)
{
    enum likeness best = UNLIKE;
    const struct camera *found = NULL;
    const struct camera *rival = NULL;
    for (const struct camera *camera = set->cameras; camera < set->cameras + set->count; camera++) {
        enum likeness like = likeness(camera->name, name);
        if (like > best) {
            best = like;
            found = camera;
            rival = NULL;
        } else if (found && like == best) {
            rival = camera;
        }
    }
    if (found && !rival)
        return found;
    if (found)
        error_set_field(err, "camera_name",
                        "camera_name \"%.200s\" fits both camera=%td (\"%.200s\") and camera=%td "
                        "(\"%.200s\")",
                        name, found - set->cameras, found->name, rival - set->cameras, rival->name);
    else
        error_set_field(err, "camera_name",
                        "camera_name \"%.200s\" is none of the scene's %zu cameras; the first is "
                        "named \"%.200s\"",
                        name, set->count, set->cameras[0].name);
    return NULL;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = hash_word(hash, (unsigned char)*text);
    return hash_word(hash, 0);
}

uint64_t camera_set_digest(const struct camera_set *set)
{
    uint64_t hash = hash_word(hash_word(0, set->format), set->fits_scene);
    for (size_t i = 0; i < set->count; i++) {
        const struct camera *camera = &set->cameras[i];
        hash = camera_hash(hash_text(hash_text(hash, camera->name), camera->fault), camera);
    }
    return hash;
}

const char *camera_set_guess(const struct camera_set *set)
{
    if (!set || !set->needs_photo || set->photo.width > 0)
        return NULL;
    return "the camera file gives no image size and its first photograph is not there, so the "
           "size is a guess; add \"w\" and \"h\" to the file";
}

const char *camera_set_notice(const struct camera_set *set)
{
    for (size_t i = 0; set && i < set->count; i++)
        if (set->cameras[i].fault)
            return "some cameras cannot be used; each of those has an error";
    return camera_set_guess(set);
}

static json_t *camera_json(const struct camera *camera, size_t index)
{
    double pose[12];
    pose_store(pose, m3_load(camera->axes), v3_load(camera->eye));
    if (camera->fault)
        return json_pack("{sI ss ss so*}", "index", (json_int_t)index, "name", camera->name,
                         "error", camera->fault, "pose",
                         camera->lost ? NULL : json_from_numbers(pose, 12));
    const struct lens *lens = &camera->lens;
    json_t *distortion =
        lens_is_distorted(lens)
            ? json_from_numbers(lens->distortion, lens_distortion_count(lens->kind))
            : NULL;
    return json_pack("{sI ss si si sf sf sf sf sf so ss so*}", "index", (json_int_t)index, "name",
                     camera->name, "width", camera->width, "height", camera->height, "fx",
                     camera->fx, "fy", camera->fy, "cx", camera->cx, "cy", camera->cy, "fov",
                     lens_fov_from_focal(lens->kind, camera->fy, camera->height), "pose",
                     json_from_numbers(pose, 12), "lens", lens_names[lens->kind], "distortion",
                     distortion);
}

json_t *camera_set_json(const struct camera_set *set)
{
    json_t *list = json_array();
    for (size_t i = 0; set && i < set->count; i++)
        if (json_array_append_new(list, camera_json(&set->cameras[i], i)) != 0) {
            json_decref(list);
            return NULL;
        }
    return list;
}
