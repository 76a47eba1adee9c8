/* Brute force in doubles, for scenes of matte shapes. It shares no code with the shaders. */
#pragma once

#include "tests/support/shapes.h"

/* The radiance that comes to the eye along a ray, as the mean of so many paths. It knows the
 * frame's lights and `bounces`, and takes any map to be `white`. */
struct v3 path_trace(struct shapes shapes, const struct frame *frame, struct v3 ray,
                     unsigned paths);
