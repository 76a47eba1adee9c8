/* An environment map on the GPU. Its light, less the sun, is kept as octahedral images with the
 * map's up axis at the centre, blurred ever more widely. Their texels are half r, g | half b, 0,
 * and lie on the edges too, so that interpolation never has to wrap. */
#ifndef LAYOUT_ENVIRONMENT_H
#define LAYOUT_ENVIRONMENT_H

#include "shaders/layout/shared.h"

#define RGBE_BIAS 136
#define RGBE_EXPONENT_LIMIT 176 /* brighter texels are held to it, so that sums stay finite */

/* Blur k is a Gaussian with a variance each way of ENV_LEAST_VARIANCE x 2^k square radians. GGX has
 * a long tail, which a bright lamp shows plainly, so level k + 1 is a sum of blur k and the wider
 * ones: Student's t with two degrees of freedom, whose squared scale is ENV_TAIL_SCALE times that
 * variance. Level 0 is the sharpest blur alone. */
#define ENV_LEAST_VARIANCE 4.9e-5
#define ENV_BLURS 14
#define ENV_TAIL_SCALE 1.4
#define ENV_DIFFUSE_LEVEL (ENV_BLURS + 1) /* the cosine-weighted mean round each direction */
#define ENV_RAY_LEVEL (ENV_BLURS + 2)     /* a Gaussian as wide as a patch's rays lie apart */
#define ENV_LEVELS (ENV_BLURS + 3)

/* The specular lobe as a sum of those kernels, tabled by roughness (rows, from ENV_LEAST_ROUGHNESS
 * to 1) and sqrt(1 - n.v). A cell has a vec4 for each part: its angle from the mirror direction
 * towards the normal, over roughness^2; its blur, less log2 roughness^4; and its weights in
 * `specular` and `grazing`. The last part stands for two: fore and aft for a glossy lobe, and
 * either side of the plane of incidence for a rough one. A further vec4 holds the weight in
 * `diffuse`, and the tangent of the pair's half angle over roughness^2. */
#define ENV_LOBE_PARTS 4
#define ENV_PAIR_ROUGHNESS 0.4 /* where the pair changes its line, and has no weight */
#define ENV_LOBE_SIDE 32
#define ENV_LEAST_ROUGHNESS 0.04

#define ENV_GROUP_SIZE 64

struct env_level {
    uint32_t first; /* texel */
    uint32_t side;
};
GPU_SIZE(env_level, 8)

struct environment {
    GPU_PTR(Words2) texels;
    GPU_PTR(Floats4) lobes;
    GPU_PTR(Words) picture; /* the map as it was read, for backdrops */
    GPU_STRUCT(env_level) levels[ENV_LEVELS];
    GPU_MAT3 from_world;
    uint32_t picture_width;
    uint32_t picture_height;
    float intensity;
    float texel_unit; /* the radiance that 1 stands for in `texels` */
    uint32_t padding;
};
GPU_SIZE(environment, 216)

struct env_filter_args {
    GPU_PTR(Words2) texels;
    GPU_PTR(Floats4) equirectangular; /* the source of the first level */
    GPU_STRUCT(env_level) from;       /* the source of the others */
    GPU_STRUCT(env_level) to;
    uint32_t height; /* of the equirectangular source, which is twice as wide */
    float gain;      /* applied to that source */
    float variance;  /* to add */
    uint32_t padding;
};
GPU_SIZE(env_filter_args, 48)

struct env_tails_args {
    GPU_PTR(Words2) blurs;
    GPU_PTR(Words2) texels;
    GPU_STRUCT(env_level) from[ENV_BLURS];
    GPU_STRUCT(env_level) to;
    uint32_t blur; /* the sharpest */
    uint32_t has_tail;
};
GPU_SIZE(env_tails_args, 32 + 8 * ENV_BLURS)

struct env_lobes_args {
    GPU_PTR(Floats4) lobes;
};
GPU_SIZE(env_lobes_args, 8)

#endif
