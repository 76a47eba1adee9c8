#ifndef LAYOUT_SHADOW_MAP_H
#define LAYOUT_SHADOW_MAP_H

#include "shaders/layout/shared.h"

/* In texels: the narrowest filter. A map's rim is as wide and is empty, so it stands for all that
 * lies beyond. */
#define BELL_SIDE 5

/* A distant light sees along parallel rays. A lamp sees through one or two faces, each a
 * stereographic projection of a little more than a hemisphere at most; the second looks back. */
struct shadow_map {
    GPU_PTR(Floats) depths; /* from the origin to the first surfel, by faces and rows */
    GPU_MAT3 from_grid;     /* to the light's right, down and forward */
    GPU_VEC3 origin;
    float scale;      /* texels to a voxel; for a lamp, to a unit of the projection */
    float softness;   /* the deviation of the light's directions; for a lamp, of its places */
    float nearest;    /* no surfel has less depth */
    uint32_t size;    /* texels each way; 0 where the light casts no shadow */
    uint32_t faces;   /* 0 for a distant light */
    float per_onset;  /* a shadow sets in over 1 / this much depth */
    float smoothness; /* 1, or less for fewer taps in a wide filter */
    uint32_t padding;
};
GPU_SIZE(shadow_map, 88)

#endif
