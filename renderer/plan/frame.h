/* One frame with nothing left open: every default filled in, and the camera placed. */
#pragma once

#include "renderer/camera/lens.h"
#include "renderer/params/params.h"
#include "renderer/scene/info.h"

/* "World" is the file's coordinates, after `time` and `scale` have moved the splats. Matrices are
 * by rows. */
struct frame_camera {
    int width, height;
    double eye[3];
    double axes[3][3]; /* rows: right, down, forward */
    double fx, fy, cx, cy;
    double near;
    struct lens lens;
};

struct frame {
    struct frame_camera camera; /* at the requested size, before `samples` */
    /* The scene is stretched along its file's axes and turned, with its `centre` put at `place`. */
    double stretch[3], turn[3][3], centre[3], place[3];
    double upright[3][3];       /* takes a world direction to the upright frame */
    double light[3];            /* unit, in the world, towards the main light */
    struct frame_params params; /* last, as it is set apart */
};

struct camera_set;

/* `cameras` is the set that `camera_file` names, else the scene's default; NULL if it has none.
 * A camera that is not there, or a size past the limit, is ERROR_INVALID. */
bool frame_resolve(const struct frame_params *params, const struct scene_info *scene,
                   const struct camera_set *cameras, struct frame *frame, struct error *err);

/* That its file has. */
unsigned frame_channel_count(const struct frame *frame);
