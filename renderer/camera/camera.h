/* One camera of a data set, and the checks that every reader of cameras makes. */
#pragma once

#include <stdint.h>

#include "renderer/base/error.h"
#include "renderer/base/geometry.h"
#include "renderer/camera/lens.h"

enum { CAMERA_SIDE_LIMIT = 1000000 };

struct camera {
    char *name;  /* UTF-8; empty if the file gives none */
    char *fault; /* why it cannot be looked through; or NULL */
    bool lost;   /* the fault leaves only its name known */
    int width, height;
    double eye[3];
    double axes[3][3]; /* rows: right, down, forward */
    double fx, fy, cx, cy;
    struct lens lens;
};

/* Each stores what is sound, and else fails with ERROR_UNREADABLE. */
bool camera_take_pose(struct camera *camera, struct m3 axes, struct v3 eye, struct error *err);
/* `rotation` and `translation` take the world to the camera, as in OpenCV. */
bool camera_take_extrinsics(struct camera *camera, struct m3 rotation, struct v3 translation,
                            struct error *err);
bool camera_take_side(double value, const char *name, int *side, struct error *err);
/* Checks the intrinsics and the lens that the camera holds. A panorama gets its intrinsics from
 * its size, and an OpenCV lens with no distortion becomes a pinhole. `focal_names` says where the
 * file should have had a focal length. */
bool camera_check_lens(struct camera *camera, const char *focal_names, struct error *err);

/* Folds in its numbers, but not its texts. */
uint64_t camera_hash(uint64_t hash, const struct camera *camera);
