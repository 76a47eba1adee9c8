/* Where a splat falls on the screen, and how strongly. */
#pragma once

#include "renderer/plan/frame.h"
#include "tests/support/cloud.h"

struct footprint {
    struct v3 position; /* in the world */
    double depth;       /* of the centre */
    double x, y;        /* the centre on the screen */
    double reach_x, reach_y;
    double opacity;
    bool is_surfel;
    double xx, xy, yy; /* the inverse of the screen covariance */
    struct m3 plane;   /* a surfel's: takes (u, v, 1) to (x depth, y depth, depth) */
    double near;
};

/* False if it is cropped or nearer than the near plane. */
bool footprint_project(const struct splat_header *header, const struct splat *splat,
                       const struct frame *frame, const struct frame_camera *camera,
                       struct footprint *footprint);

/* Also gives the depth at which the ray through that point of the screen meets the splat. */
double footprint_alpha(const struct footprint *footprint, double x, double y, double *depth);

static inline struct v3 v3_from_floats(const float from[3])
{
    return (struct v3){from[0], from[1], from[2]};
}

static inline struct m3 footprint_model(const struct frame *frame)
{
    return m3_multiply(m3_load(frame->turn), m3_diagonal(v3_load(frame->stretch)));
}
