/* Prepares a scene for light transport: all that depends on its geometry alone. */
#pragma once

#include "renderer/plan/plan.h"
#include "renderer/resources/derived.h"
#include "shaders/layout/transport.h"

struct prepared_transport {
    struct transport layout;
    struct beams beams;
    struct v3 subject;      /* its centre, in the grid */
    double voxels_per_unit; /* of the file, along the axis that is stretched most */
    double radius;          /* round the middle of the grid, of a sphere that holds every surfel */
    double floor;           /* the height of the subject's base over its centre, in voxels */
};

extern const struct derived_builder transport_builder;

struct casting_scene;

/* One transport of several scenes, the main one first. Unless `voxels_per_unit` is 0, it is kept
 * where the rest fit at that scale. */
bool transport_build_of(struct build *build, const struct transport_key *key,
                        const struct casting_scene *scenes, unsigned count, double voxels_per_unit,
                        struct error *err);
uint64_t transport_build_memory(uint64_t splats);

static inline uint32_t transport_patch_count(const struct transport *layout)
{
    return 2 * layout->cell_count;
}

static inline struct v3 transport_extent(const struct transport *layout)
{
    return v3_scale((struct v3){layout->size[0], layout->size[1], layout->size[2]}, BRICK_SIDE);
}
