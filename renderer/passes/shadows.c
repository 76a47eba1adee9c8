#include "renderer/passes/shadows.h"

#include "renderer/passes/gpu_vectors.h"

/* Splats reach past the sphere that holds their centres. */
#define VIEW_MARGIN 1.1

/* About a texel a pixel. The camera has no say, so that one map serves every view. */
static int map_size(const struct frame *frame)
{
    int side =
        frame->camera.width > frame->camera.height ? frame->camera.width : frame->camera.height;
    return side <= 512 ? 512 : side <= 2560 ? 1024 : 2048;
}

/* Right and down in the upright frame turn smoothly with the light, so a sweep does not flicker. */
static struct m3 aim(const struct frame *frame, struct v3 towards)
{
    struct m3 upright = m3_load(frame->upright);
    struct v3 level = m3_apply(upright, towards), forward = v3_scale(towards, -1);
    struct v3 right =
        m3_apply(m3_transpose(upright), v3_from_angles(atan2(level.x, level.z) + M_PI / 2, 0));
    return (struct m3){{right, v3_cross(forward, right), forward}};
}

double splat_size(const struct frame *frame, const struct scene_info *scene)
{
    const double *scale = frame->params.scale;
    return scene->typical_scale * fmax(fmax(scale[0], scale[1]), scale[2]);
}

struct raster_view shadow_view(const struct frame *frame, const struct scene_info *scene,
                               struct v3 towards)
{
    double range = frame->params.shadow_range;
    double half_width = VIEW_MARGIN * range + 3 * splat_size(frame, scene);
    int size = map_size(frame);
    struct raster_view view = {
        .camera = {.width = size,
                   .height = size,
                   .fx = size / (2 * half_width),
                   .fy = size / (2 * half_width),
                   .cx = size / 2.0,
                   .cy = size / 2.0,
                   .near = half_width / 2},
        .orthographic = true,
        .caster_radius = range,
    };
    struct v3 target = v3_load(frame->params.target);
    m3_store(view.camera.axes, aim(frame, towards));
    v3_store(view.camera.eye, v3_add(target, v3_scale(towards, 2 * half_width)));
    v3_store(view.caster_centre, target);
    return view;
}

void shadow_map_describe(const struct frame *frame, const struct scene_info *scene,
                         const struct raster_view *view, uint64_t depths, struct shadow_map *map)
{
    const struct pinhole *light = &view->camera;
    *map = (struct shadow_map){
        .depths = depths,
        .texels_per_unit = light->fx,
        .thickness = 1 + 1.5 * splat_size(frame, scene) * light->fx,
        .size = light->width,
    };
    struct m3 to_texels = m3_multiply(m3_diagonal((struct v3){light->fx, light->fx, light->fx}),
                                      m3_load(light->axes));
    struct v3 eye = m3_apply(to_texels, v3_sub(v3_load(frame->camera.eye), v3_load(light->eye)));
    gpu_store_matrix(map->from_world, to_texels);
    gpu_store_vector(map->eye, v3_add(eye, (struct v3){light->cx, light->cy, 0}));
}

/* The least of `up` . p over the ellipsoid in the part of a chunk's box that is in the subject's.
 */
static double chunk_floor(const struct chunk *chunk, const struct scene_info *scene,
                          const double up[3])
{
    double middle = 0, reach2 = 0;
    for (int i = 0; i < 3; i++) {
        double low = fmax(chunk->low[i] + scene->header.origin[i], scene->subject_min[i]);
        double high = fmin(chunk->high[i] + scene->header.origin[i], scene->subject_max[i]);
        if (low > high)
            return INFINITY;
        double reach = up[i] * (high - low) / 2;
        middle += up[i] * (high + low) / 2;
        reach2 += reach * reach;
    }
    return middle - sqrt(reach2);
}

double shadow_ground_drop(const struct frame *frame, const struct gpu_scene *scene)
{
    /* Heights in the world are `stored_up` . p plus a constant, for p as the file stores it. */
    struct v3 up = v3_load(frame->upright[1]), pivot = v3_load(frame->pivot);
    struct v3 stored_up = m3_apply(m3_transpose(m3_load(frame->model)), up);
    double lowest = v3_dot(stored_up, v3_load(scene->info.centre)), axis[3];
    v3_store(axis, stored_up);
    for (uint32_t i = 0; i < scene->chunk_count; i++)
        lowest = fmin(lowest, chunk_floor(&scene->host_chunks[i], &scene->info, axis));
    return v3_dot(up, v3_sub(v3_load(frame->camera.eye), pivot)) -
           (lowest - v3_dot(stored_up, pivot));
}
