/* The derived data of a frame with objects: see shaders/layout/staging.h. */
#pragma once

#include "renderer/passes/casters.h"
#include "renderer/passes/pass.h"

struct estimated_materials {
    uint64_t words; /* two for each splat in chunk order (shaders/lib/material.glsl) */
};

/* 0 for NULL. */
static inline uint64_t materials_address(const struct derived *materials)
{
    return materials ? ((const struct estimated_materials *)materials->layout)->words : 0;
}

/* Of DERIVED_STAGE and DERIVED_STAGED_LIGHT. It ends with the last of its scenes. */
struct stage_key {
    struct transport_key main;
    double voxels_per_unit; /* of the main scene's own transport, if the frame uses that */
    uint64_t count;
    struct casting_scene scenes[INSTANCE_LIMIT];
};

/* Takes a plan with all earlier kinds bound, and returns the key's size. */
size_t stage_make_key(const struct bound_plan *bound, struct stage_key *key);

/* Takes a transport_key. */
extern const struct derived_builder materials_builder;
/* Its layout is a struct prepared_transport. */
extern const struct derived_builder stage_builder;
/* Its layout is a struct captured_light. */
extern const struct derived_builder staged_light_builder;
