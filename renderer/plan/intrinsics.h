/* A frame's lens, focal lengths and principal point: the request's own, over those of its camera,
 * which may be NULL. Each leaves its result in `params` too. */
#pragma once

#include "renderer/camera/camera.h"
#include "renderer/plan/frame.h"

bool intrinsics_choose_lens(struct frame_params *params, const struct camera *camera,
                            struct lens *lens, struct error *err);
/* `view` is placed, and has its lens and any camera's intrinsics at its own size. */
bool intrinsics_resolve(struct frame_camera *view, struct frame_params *params,
                        const struct camera *camera, struct error *err);
