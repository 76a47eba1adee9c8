/* The heights that a subject stands at, judged by what can be seen of it. A capture has blurs under
 * its floor, where no photograph looked. */
#pragma once

#include "renderer/scene/surface.h"

/* Along up from the subject's centre, in framed radii. */
struct levels {
    double bottom; /* of the surface, less what a floor hides */
    double floor;  /* the top of a wide, level ground; without one, the bottom */
};

/* `surface` must have points. */
bool levels_find(const struct surface *surface, struct v3 up, struct levels *levels,
                 struct error *err);
