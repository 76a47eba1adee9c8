#include "renderer/camera/camera_set.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/base/geometry.h"
#include "renderer/base/json_text.h"

void camera_set_destroy(struct camera_set *set)
{
    if (!set)
        return;
    for (size_t i = 0; i < set->count; i++)
        free(set->cameras[i].name);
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
    for (const char *tail = stored; tail; tail = strpbrk(tail, "/\\")) {
        tail += strspn(tail, "/\\");
        if (strcmp(tail, asked) == 0)
            return SAME_ENDING;
        if (strncmp(tail, asked, length) == 0 && tail + length == strrchr(tail, '.'))
            return SAME_STEM;
        if (asked_extension && *tail && strlen(tail) == (size_t)(asked_extension - asked) &&
            strncmp(tail, asked, strlen(tail)) == 0)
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

const char *camera_lens_notice(enum camera_lens lens)
{
    static const char *const notices[] = {
        [LENS_DISTORTED] = "the camera file has lens distortion, which is not drawn: frames match "
                           "the undistorted images",
        [LENS_UNSUPPORTED] = "the camera file has a fisheye or panoramic lens, which cannot be "
                             "drawn: undistort the data set, or give the camera's pose with a fov",
    };
    return notices[lens];
}

const char *camera_set_notice(const struct camera_set *set)
{
    enum camera_lens worst = LENS_PINHOLE;
    for (size_t i = 0; set && i < set->count; i++)
        if (set->cameras[i].lens > worst)
            worst = set->cameras[i].lens;
    return camera_lens_notice(worst);
}

static json_t *camera_json(const struct camera *camera, size_t index)
{
    static const char *const lens_names[] = {"pinhole", "distorted", "unsupported"};
    double pose[12];
    pose_store(pose, m3_load(camera->axes), v3_load(camera->eye));
    return json_pack("{sI ss si si sf sf sf sf sf so ss}", "index", (json_int_t)index, "name",
                     camera->name, "width", camera->width, "height", camera->height, "fx",
                     camera->fx, "fy", camera->fy, "cx", camera->cx, "cy", camera->cy, "fov",
                     fov_from_focal(camera->fy, camera->height), "pose",
                     json_from_numbers(pose, 12), "lens", lens_names[camera->lens]);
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
