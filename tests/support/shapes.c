#include "tests/support/shapes.h"

#define GOLDEN_ANGLE 2.3999632
/* A splat's deviation, in spacings. */
#define WIDTH 0.65

static uint32_t steps_along(struct v3 half, double spacing)
{
    return (uint32_t)ceil(2 * v3_length(half) / spacing);
}

static uint32_t splat_count(const struct shape *shape, double spacing)
{
    if (shape->radius > 0)
        return (uint32_t)(4 * M_PI * pow(shape->radius / spacing, 2));
    return steps_along(shape->half[0], spacing) * steps_along(shape->half[1], spacing);
}

static struct v3 normal_at(const struct shape *shape, struct v3 point)
{
    return v3_unit(shape->radius > 0 ? v3_sub(point, shape->centre)
                                     : v3_cross(shape->half[0], shape->half[1]));
}

static struct v3 lattice_point(const struct shape *shape, double spacing, uint32_t index)
{
    if (shape->radius > 0) {
        double y = 1 - 2 * (index + 0.5) / splat_count(shape, spacing), ring = sqrt(1 - y * y);
        struct v3 way = {ring * cos(GOLDEN_ANGLE * index), y, ring * sin(GOLDEN_ANGLE * index)};
        return v3_add(shape->centre, v3_scale(way, shape->radius));
    }
    uint32_t columns = steps_along(shape->half[0], spacing), row = index / columns;
    double x = 2 * (index % columns + 0.5) / columns - 1;
    double y = 2 * (row + 0.5) / steps_along(shape->half[1], spacing) - 1;
    return v3_add(shape->centre, v3_add(v3_scale(shape->half[0], x), v3_scale(shape->half[1], y)));
}

static struct splat disc_at(const struct shape *shape, struct v3 point, double spacing)
{
    struct v3 normal = normal_at(shape, point), axis = v3_scale(normal, normal.z < 0 ? -1 : 1);
    struct splat splat = {.rotation = {1 + axis.z, -axis.y, axis.x, 0},
                          .opacity = 0.98F,
                          .base_color = {shape->base.x, shape->base.y, shape->base.z},
                          .roughness = shape->roughness,
                          .metallic = shape->metallic,
                          .normal = {normal.x, normal.y, normal.z}};
    splat_place(&splat, point, WIDTH * spacing);
    splat.scale[2] /= 100;
    return splat;
}

struct cloud shapes_cloud(struct shapes shapes, double spacing)
{
    uint32_t count = 0;
    for (size_t i = 0; i < shapes.count; i++)
        count += splat_count(&shapes.items[i], spacing);
    struct cloud cloud = cloud_blank(count);
    cloud.header.has_normals = cloud.header.has_materials = true;
    struct splat *next = cloud.splats;
    for (const struct shape *shape = shapes.items; shape < shapes.items + shapes.count; shape++)
        for (uint32_t i = 0; i < splat_count(shape, spacing); i++)
            *next++ = disc_at(shape, lattice_point(shape, spacing, i), spacing);
    return cloud;
}

/* Not a number, or not positive, for a miss. */
static double distance_to(const struct shape *shape, struct v3 origin, struct v3 direction)
{
    struct v3 offset = v3_sub(shape->centre, origin);
    if (shape->radius > 0) {
        double along = v3_dot(offset, direction);
        return along - sqrt(along * along - v3_dot(offset, offset) + shape->radius * shape->radius);
    }
    struct v3 normal = v3_cross(shape->half[0], shape->half[1]);
    double distance = v3_dot(offset, normal) / v3_dot(direction, normal);
    struct v3 place = v3_sub(v3_scale(direction, distance), offset);
    for (int i = 0; i < 2; i++)
        if (!(fabs(v3_dot(place, shape->half[i])) <= v3_dot(shape->half[i], shape->half[i])))
            return 0;
    return distance;
}

struct shape_hit shapes_trace(struct shapes shapes, struct v3 origin, struct v3 direction)
{
    struct shape_hit hit = {.distance = INFINITY};
    for (const struct shape *shape = shapes.items; shape < shapes.items + shapes.count; shape++) {
        double distance = distance_to(shape, origin, direction);
        if (distance > 1e-7 && distance < hit.distance)
            hit = (struct shape_hit){.shape = shape, .distance = distance};
    }
    if (!hit.shape)
        return hit;
    hit.point = v3_add(origin, v3_scale(direction, hit.distance));
    struct v3 normal = normal_at(hit.shape, hit.point);
    hit.surface = (struct reference_surface){
        .base = hit.shape->base,
        .normal = v3_scale(normal, v3_dot(normal, direction) > 0 ? -1 : 1),
        .roughness = hit.shape->roughness,
        .metallic = hit.shape->metallic};
    return hit;
}

struct v3 camera_ray(const struct frame *frame, double x, double y)
{
    struct v3 ray = {(x - frame->camera.cx) / frame->camera.fx,
                     (y - frame->camera.cy) / frame->camera.fy, 1};
    return v3_unit(m3_apply(m3_transpose(m3_load(frame->camera.axes)), ray));
}
