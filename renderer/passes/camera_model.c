#include "renderer/passes/camera_model.h"

#include "renderer/passes/gpu_vectors.h"

double camera_farthest_corner(const struct frame_camera *camera)
{
    return hypot(fmax(camera->cx, camera->width - camera->cx) / camera->fx,
                 fmax(camera->cy, camera->height - camera->cy) / camera->fy);
}

struct camera_model camera_model_describe(const struct frame_camera *camera)
{
    double corner = camera_farthest_corner(camera);
    struct camera_model model = {.focal = {(float)camera->fx, (float)camera->fy},
                                 .principal = {(float)camera->cx, (float)camera->cy},
                                 .lens = lens_describe(&camera->lens, corner)};
    gpu_store_matrix(model.world_from_view, m3_transpose(m3_load(camera->axes)));
    return model;
}
