/* Points spread evenly over the surfaces of a scene's subject, however its splats are sized. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/scene/info.h"
#include "renderer/scene/order.h"

enum { SURFACE_POINTS = 16384 };

struct surface_point {
    struct v3 at;      /* from the subject's centre, in framed radii */
    struct v3 normal;  /* of either sign */
    double brightness; /* the logarithm of its colour's luminance */
};

struct surface {
    uint32_t splats; /* how many the points lie on; if 0, there are no points */
    bool is_object;  /* it is solid, with next to nothing round it */
    struct surface_point points[SURFACE_POINTS];
};

/* `info` must be framed. */
void surface_sample(const struct records *records, const struct order *order,
                    const struct scene_info *info, struct surface *surface);
