/* A frame's camera as shaders take it. */
#pragma once

#include "renderer/plan/frame.h"

struct camera_model camera_model_describe(const struct frame_camera *camera);
