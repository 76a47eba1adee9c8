/* An environment map on the GPU. Its light, less the sun, is kept as octahedral images with the
 * map's up axis at the centre, blurred by ever wider Gaussians. Their texels are half r, g | half
 * b, 0, and lie on the edges too, so that interpolation never has to wrap. */
#ifndef LAYOUT_ENVIRONMENT_H
#define LAYOUT_ENVIRONMENT_H

#include "shaders/layout/shared.h"

#define RGBE_BIAS 136
#define RGBE_EXPONENT_LIMIT 176 /* brighter texels are held to it, so that sums stay finite */

/* Level k's blur has a variance each way of ENV_LEAST_VARIANCE x 2^k square radians. */
#define ENV_LEAST_VARIANCE 4.9e-5
#define ENV_BLUR_LEVELS 14
#define ENV_DIFFUSE_LEVEL ENV_BLUR_LEVELS /* the cosine-weighted mean round each direction */

/* The specular lobe as a sum of Gaussians, tabled by roughness (rows, from ENV_LEAST_ROUGHNESS
 * to 1) and sqrt(1 - n.v). A cell has a vec4 for each part: its angle from the mirror direction
 * towards the normal, its level, and its weights in `specular` and `grazing`. The last part stands
 * for two, either side of the plane of incidence. A further vec4 holds the tangent of their angle
 * from that plane, and the weight in `diffuse`. */
#define ENV_LOBE_PARTS 4
#define ENV_LOBE_SIDE 32
#define ENV_LEAST_ROUGHNESS 0.07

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
    GPU_STRUCT(env_level) levels[ENV_BLUR_LEVELS + 1];
    GPU_MAT3 from_world;
    uint32_t picture_width;
    uint32_t picture_height;
    float intensity;
    float texel_unit; /* the radiance that 1 stands for in `texels` */
    uint32_t padding;
};
GPU_SIZE(environment, 200)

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

struct env_lobes_args {
    GPU_PTR(Floats4) lobes;
};
GPU_SIZE(env_lobes_args, 8)

#endif
