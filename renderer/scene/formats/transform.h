/* Moves splats by an affine map: their centres, their shapes and their harmonics. */
#pragma once

#include "renderer/scene/splat.h"

struct affine {
    double rows[3][4];
};

#define AFFINE_IDENTITY ((struct affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

/* `inner` is applied first. */
struct affine affine_product(const struct affine *outer, const struct affine *inner);

struct splat_transform {
    struct affine map;
    enum { TRANSFORM_SHIFT, TRANSFORM_SIMILARITY, TRANSFORM_GENERAL } kind;
    float scale, rotation[4]; /* of a similarity; an ellipsoid is its own mirror image */
    float harmonics[3 * 3 + 5 * 5 + 7 * 7]; /* a matrix for each band */
};

void splat_transform_init(struct splat_transform *transform, const struct affine *map);
void splat_transform_apply(const struct splat_transform *transform, unsigned sh_degree,
                           struct splat *splats, uint32_t count);
