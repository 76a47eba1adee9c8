/* Estimates the normals of a capture from its splats and their neighbours. */
#pragma once

#include "renderer/resources/derived.h"

struct estimated_normals {
    /* A word for each splat in chunk order (shaders/lib/estimated_normal.glsl), on the file's axes.
     */
    uint64_t words;
};

extern const struct derived_builder normals_builder;
