/* From the host's doubles to GPU_VEC3 and GPU_MAT3. */
#pragma once

#include "renderer/base/geometry.h"

static inline void gpu_store_vector(float to[3], struct v3 v)
{
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)v.z;
}

static inline void gpu_store_matrix(float columns[3][3], struct m3 m)
{
    struct m3 transposed = m3_transpose(m);
    for (int i = 0; i < 3; i++)
        gpu_store_vector(columns[i], transposed.rows[i]);
}
