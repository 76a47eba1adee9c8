/* The cameras of one file: Inria's cameras.json, NeRF's and nerfstudio's transforms.json, or
 * nerfstudio's camera_path.json. A set never changes, so threads may share it. */
#pragma once

#include <jansson.h>
#include <stddef.h>

#include "renderer/base/error.h"

enum { CAMERA_FILE_LIMIT = 32 * 1024 * 1024 };

enum camera_format { CAMERAS_INRIA, CAMERAS_TRANSFORMS, CAMERAS_PATH };

enum camera_lens {
    LENS_PINHOLE,
    LENS_DISTORTED,   /* drawn without its distortion, with a notice */
    LENS_UNSUPPORTED, /* fisheye or panoramic: refused */
};

struct camera {
    char *name; /* UTF-8; empty if the file gives none */
    int width, height;
    double eye[3];
    double axes[3][3]; /* rows: right, down, forward */
    double fx, fy, cx, cy;
    enum camera_lens lens;
};

/* What the cameras tell of the scene. */
struct camera_survey {
    bool has_up;
    double up[3];
    bool has_focus;   /* whether they look towards one point */
    double middle[3]; /* that point, else the middle of where they stand */
    double distance;  /* their median distance from it */
    double pitch;     /* their median angle below the horizon */
    double fov;       /* their median vertical field of view */
};

struct camera_set {
    enum camera_format format;
    size_t count; /* at least 1 */
    struct camera *cameras;
    struct camera_survey survey;
};

struct camera_text {
    const void *data;
    size_t size;
};

/* `dataparser` is the dataparser_transforms.json beside the file, or {0}; only transforms files
 * use it. Faults are ERROR_UNREADABLE, and the caller adds the file's name. JSON that is no camera
 * file at all, such as a trainer's results, is ERROR_NOT_FOUND, so that a folder's other JSON
 * files can be passed over. */
struct camera_set *camera_set_parse(struct camera_text file, struct camera_text dataparser,
                                    struct error *err);
void camera_set_destroy(struct camera_set *set);

/* By image name, whole or without its folder and extension. Fails with ERROR_INVALID. */
const struct camera *camera_set_find(const struct camera_set *set, const char *name,
                                     struct error *err);

/* Static words on how such a lens is not drawn as its file describes it; NULL for a pinhole. */
const char *camera_lens_notice(enum camera_lens lens);
/* The notice of the set's worst lens. */
const char *camera_set_notice(const struct camera_set *set);

/* A scene's `cameras`, owned by the caller: an array of {index, name, width, height, fx, fy, cx,
 * cy, fov, pose, lens}. `pose` is 12 numbers as the parameter takes them, and `lens` is "pinhole",
 * "distorted" or "unsupported". A NULL set gives an empty array. */
json_t *camera_set_json(const struct camera_set *set);
