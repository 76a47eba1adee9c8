#include "renderer/passes/shadows.h"

#include <math.h>

/* Splats reach past the sphere that holds their centres. */
#define VIEW_MARGIN 1.1

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* About a texel a pixel. The camera has no say, so that one map serves every view. */
static int map_size(const struct frame *frame)
{
    int side =
        frame->camera.width > frame->camera.height ? frame->camera.width : frame->camera.height;
    return side <= 512 ? 512 : side <= 2560 ? 1024 : 2048;
}

/* Right and down in the upright frame turn smoothly with the light, so a sweep does not flicker. */
static void aim(const struct frame *frame, const double towards[3], double axes[3][3])
{
    double azimuth = atan2(dot(frame->upright[0], towards), dot(frame->upright[2], towards));
    for (int i = 0; i < 3; i++) {
        axes[0][i] = cos(azimuth) * frame->upright[0][i] - sin(azimuth) * frame->upright[2][i];
        axes[2][i] = -towards[i];
    }
    for (int i = 0; i < 3; i++)
        axes[1][i] = axes[2][(i + 1) % 3] * axes[0][(i + 2) % 3] -
                     axes[2][(i + 2) % 3] * axes[0][(i + 1) % 3];
}

static double splat_size(const struct frame *frame, const struct scene_info *scene)
{
    const double *scale = frame->params.scale;
    return scene->typical_scale * fmax(fmax(scale[0], scale[1]), scale[2]);
}

void shadow_view_place(const struct frame *frame, const struct scene_info *scene,
                       const double towards[3], struct raster_view *view)
{
    double range = frame->params.shadow_range;
    double half_width = VIEW_MARGIN * range + 3 * splat_size(frame, scene);
    int size = map_size(frame);
    *view = (struct raster_view){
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
    aim(frame, towards, view->camera.axes);
    for (int i = 0; i < 3; i++) {
        view->caster_centre[i] = frame->params.target[i];
        view->camera.eye[i] = frame->params.target[i] + 2 * half_width * towards[i];
    }
}

void shadow_map_describe(const struct frame *frame, const struct scene_info *scene,
                         const struct raster_view *view, uint64_t depths, struct shadow_map *map)
{
    const struct pinhole *light = &view->camera;
    *map = (struct shadow_map){
        .depths = depths,
        .eye = {light->cx, light->cy, 0},
        .texels_per_unit = light->fx,
        .thickness = 1 + 1.5 * splat_size(frame, scene) * light->fx,
        .size = light->width,
        .ground_only = !frame->params.shadows && frame->params.mode != MODE_SHADOW,
    };
    double offset[3];
    for (int i = 0; i < 3; i++)
        offset[i] = frame->camera.eye[i] - light->eye[i];
    for (int row = 0; row < 3; row++) {
        map->eye[row] += light->fx * dot(light->axes[row], offset);
        for (int column = 0; column < 3; column++)
            map->from_world[column][row] = light->fx * light->axes[row][column];
    }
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
    const double *up = frame->upright[1];
    double stored_up[3];
    for (int i = 0; i < 3; i++)
        stored_up[i] =
            up[0] * frame->model[0][i] + up[1] * frame->model[1][i] + up[2] * frame->model[2][i];
    double lowest = dot(stored_up, scene->info.centre);
    for (uint32_t i = 0; i < scene->chunk_count; i++)
        lowest = fmin(lowest, chunk_floor(&scene->host_chunks[i], &scene->info, stored_up));
    lowest += dot(up, frame->pivot) - dot(stored_up, frame->pivot);
    return dot(up, frame->camera.eye) - lowest;
}
