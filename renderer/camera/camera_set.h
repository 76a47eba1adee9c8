/* The cameras of one file: Inria's cameras.json, NeRF's and nerfstudio's transforms.json,
 * its camera_path.json, or a COLMAP model. A set never changes, so threads may share it. */
#pragma once

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

#include "renderer/camera/camera.h"

enum { CAMERA_FILE_LIMIT = 32 * 1024 * 1024 };

enum camera_format {
    CAMERAS_INRIA,
    CAMERAS_TRANSFORMS,
    CAMERAS_PATH,
    CAMERAS_COLMAP,
    CAMERAS_OF_SCENE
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

struct photo_size {
    int width, height;
};

struct camera_set {
    enum camera_format format;
    size_t count; /* at least 1, and not all are lost */
    struct camera *cameras;
    struct camera_survey survey;
    bool fits_scene;  /* for certain: a dataparser has moved it, or it is named after the scene */
    bool needs_photo; /* its file leaves the images' shape to the photographs */
    struct photo_size photo; /* what was known of those; zeros if nothing */
};

struct camera_text {
    const void *data;
    size_t size;
};

/* What lies beside a camera file. Only transforms files use it. */
struct camera_neighbours {
    struct camera_text dataparser; /* dataparser_transforms.json, or {0} */
    bool has_colmap_model;         /* whether colmap/sparse/0 exists */
    struct photo_size photo;       /* of the first camera's, or zeros */
};

/* A camera that cannot be used keeps its place, with a `fault`. Faults of the whole file are
 * ERROR_UNREADABLE, and the caller adds the file's name. JSON that is no camera file at all, such
 * as a trainer's results, is ERROR_NOT_FOUND, so that a folder's other JSON files can be passed
 * over. */
struct camera_set *camera_set_parse(struct camera_text file, struct camera_neighbours neighbours,
                                    struct error *err);
/* From COLMAP's files of cameras and of images, each as text or binary. The cameras come in the
 * order of their names. The images' points are passed over, and never held. */
struct camera_set *camera_set_read_colmap(int cameras_fd, int images_fd,
                                          struct camera_text dataparser, struct error *err);
/* For the camera that a scene file holds. */
struct camera_set *camera_set_of_one(const struct camera *camera, struct error *err);
void camera_set_destroy(struct camera_set *set);

/* By image name, whole or without its folder and extension. Fails with ERROR_INVALID. */
const struct camera *camera_set_find(const struct camera_set *set, const char *name,
                                     struct error *err);

/* Equal for sets that give equal pictures and listings. */
uint64_t camera_set_digest(const struct camera_set *set);

/* Static words for a set whose images' shape had to be guessed; else NULL. */
const char *camera_set_guess(const struct camera_set *set);
/* Likewise for that, or for one in which some camera has a fault. */
const char *camera_set_notice(const struct camera_set *set);

/* A scene's `cameras`, owned by the caller: an array of {index, name, width, height, fx, fy, cx,
 * cy, fov, pose, lens}, each as the parameter takes it, and `distortion` for a lens that has any.
 * A camera with a fault has only {index, name, error}, and `pose` if that is known. A NULL set
 * gives an empty array. */
json_t *camera_set_json(const struct camera_set *set);
