/* Estimates the normals of a capture from its splats and their neighbours. */
#pragma once

#include "renderer/resources/derived.h"

struct estimated_normals {
    /* A word for each splat in chunk order (shaders/lib/estimated_normal.glsl), on the file's axes.
     */
    uint64_t words;
};

/* 0 for NULL. */
static inline uint64_t normals_address(const struct derived *normals)
{
    return normals ? ((const struct estimated_normals *)normals->layout)->words : 0;
}

extern const struct derived_builder normals_builder;
