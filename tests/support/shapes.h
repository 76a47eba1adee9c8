/* Scenes of rectangles and balls, as splats and as exact surfaces for a path tracer. */
#pragma once

#include "renderer/base/numbers.h"
#include "tests/support/cloud.h"
#include "tests/support/reference/shading.h"

struct shape {
    struct v3 centre;
    double radius;     /* of a ball; 0 for a rectangle */
    struct v3 half[2]; /* a rectangle's half sides; it faces along their cross product */
    struct v3 base;
    double roughness, metallic;
};

struct shapes {
    const struct shape *items;
    size_t count;
};

#define SHAPES(array) ((struct shapes){(array), COUNT_OF(array)})

/* Channel by channel. */
static inline struct v3 color_times(struct v3 a, struct v3 b)
{
    return (struct v3){a.x * b.x, a.y * b.y, a.z * b.z};
}

/* Flat splats with stored materials, about `spacing` apart. */
struct cloud shapes_cloud(struct shapes shapes, double spacing);

struct shape_hit {
    const struct shape *shape; /* NULL for a miss */
    double distance;
    struct v3 point;
    struct reference_surface surface; /* its normal faces the ray */
};

struct shape_hit shapes_trace(struct shapes shapes, struct v3 origin, struct v3 direction);

/* The unit ray through a point of a pinhole camera's picture. */
struct v3 camera_ray(const struct frame *frame, double x, double y);
