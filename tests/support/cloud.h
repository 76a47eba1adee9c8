/* Made-up scenes at full precision, for the renderer and the reference alike. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/scene/splat.h"

/* The splats last as long as the test. */
struct cloud {
    struct splat_header header;
    struct splat *splats;
};

/* Opaque grey points at the origin, with +Y up, for the caller to fill in. */
struct cloud cloud_blank(uint32_t count);
/* In the cube from -1 to 1, with every field random; deviations reach `size`. The header says
 * nothing of harmonics, normals or materials until the caller does. */
struct cloud cloud_random(uint32_t count, double size, uint64_t seed);
/* A unit sphere of overlapping flat splats with outward normals and stored materials. */
struct cloud cloud_sphere(uint32_t count);
/* The built-in `ellipsoid` before its deformation, written out from its definition. */
struct cloud cloud_ellipsoid(void);

static inline struct v3 v3_of_floats(const float numbers[3])
{
    return (struct v3){numbers[0], numbers[1], numbers[2]};
}

void splat_place(struct splat *splat, struct v3 position, double deviation);
/* Sets the captured colour, in display values from 0 to 1. */
void splat_paint(struct splat *splat, double red, double green, double blue);
