#pragma once

#include "renderer/plan/frame.h"

/* Where a layer is seen from, at its size in samples. */
struct raster_view {
    struct pinhole camera;
    /* A light's view: fx and fy are samples per unit, depth is along `forward` from the eye, and
     * only splats whose centres lie in the sphere are drawn. */
    bool orthographic;
    double caster_centre[3], caster_radius;
};
