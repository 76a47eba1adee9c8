/* Places the camera: the part of frame_resolve() that looks at the scene from somewhere. */
#pragma once

#include "renderer/plan/frame.h"

struct camera;

/* Fills in `upright`, `camera` and the parameters that they follow from. */
bool view_resolve(const struct scene_info *scene, const struct camera_set *cameras,
                  struct frame *frame, struct error *err);

bool view_names_a_camera(const struct frame_params *params);
/* The one that it names. */
const struct camera *view_choose_camera(const struct frame_params *params,
                                        const struct camera_set *cameras, struct error *err);

/* Of any length. */
struct v3 view_up(const struct frame_params *params, const struct scene_info *scene,
                  const struct camera_set *cameras);

/* Whether the cameras are a data set's, and have not been moved as nerfstudio moved the scene. Up
 * and the first view then do without them. */
bool view_lacks_dataparser(const struct scene_info *scene, const struct camera_set *cameras);
