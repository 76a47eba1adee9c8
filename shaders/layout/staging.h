/* Brings what was fitted to one capture into a frame of several scenes. An object's splats each get
 * a material. The main scene is finer served by its patches, which move to the common transport. */
#ifndef LAYOUT_STAGING_H
#define LAYOUT_STAGING_H

#include "shaders/layout/captured_light.h"
#include "shaders/layout/transport_build.h"

struct staging_args {
    GPU_STRUCT(transport) transport; /* of the capture alone */
    GPU_STRUCT(captured_light) light;
    GPU_STRUCT(casters) casters;
    GPU_PTR(Words2) materials; /* for each splat; see shaders/lib/material.glsl */
    /* Of the common transport. A point of it times `ratio`, plus `offset`, is in the other. */
    GPU_PTR(Words4) cells;
    GPU_PTR(Words4) patches; /* as in struct captured_light */
    uint32_t cell_count;
    GPU_VEC3 offset;
    float ratio;
    uint32_t first, count;
    uint32_t padding;
};
GPU_SIZE(staging_args, 496)

#endif
