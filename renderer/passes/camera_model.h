/* A frame's camera as shaders take it. */
#pragma once

#include "renderer/plan/frame.h"

/* Of the picture, from the principal point, in focal lengths. */
double camera_farthest_corner(const struct frame_camera *camera);

struct camera_model camera_model_describe(const struct frame_camera *camera);
