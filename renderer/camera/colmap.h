/* A COLMAP model as its two files have it, in either encoding. */
#pragma once

#include "renderer/base/source.h"

enum { COLMAP_PARAMETER_LIMIT = 16, COLMAP_NAME_SIZE = 1024 };

struct colmap_model {
    const char *name;
    /* A letter for each parameter: f for both focal lengths or x and y for one each, u and v for
     * the principal point, a digit for that place in the lens's distortion, and - for any other. */
    const char *parameters;
    int lens; /* LENS_*, or -1 if it cannot be drawn */
};

/* What COLMAP calls a camera: the size and lens that images share. */
struct colmap_intrinsics {
    uint32_t id;
    const struct colmap_model *model; /* NULL if it is unknown */
    double width, height;
    double parameters[COLMAP_PARAMETER_LIMIT];
};

struct colmap_image {
    double pose[7]; /* from the world to the camera: a quaternion (w first), then a translation */
    uint32_t intrinsics_id;
    char *name; /* from malloc */
};

/* Each appends to an array of its struct. */
bool colmap_read_intrinsics(const struct source *source, struct bytes *list, struct error *err);
bool colmap_read_images(const struct source *source, struct bytes *list, struct error *err);
