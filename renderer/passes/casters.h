/* The scenes that a transport is made of, and which of their splats block light. */
#pragma once

#include "renderer/passes/transport.h"
#include "shaders/layout/transport_build.h"

/* It may be part of a key, so it has no padding. */
struct casting_scene {
    const struct gpu_scene *scene;
    uint64_t normals, materials; /* addresses, or 0 */
    uint64_t serials[2];         /* of the scene and the materials, whose addresses may recur */
    /* As in struct instance, but in the units of the main scene's key. */
    struct m3 shape;
    struct v3 offset;
    double crop[6], range, headroom; /* as in struct transport_key */
    double delight;
    uint64_t is_remote; /* as in struct instance */
};

/* From the main subject's centre, after its key's stretch. */
struct caster_bounds {
    double low[3], high[3];
};

/* `derived` is by kind. */
struct casting_scene casting_scene_alone(const struct gpu_scene *scene,
                                         const struct derived *const *derived,
                                         const struct transport_key *key);

struct caster_bounds casters_bounds(const struct casting_scene *scenes, unsigned count);

/* For a transport whose grid has been placed. */
struct casters casters_describe(const struct casting_scene *casting, unsigned owner,
                                const struct prepared_transport *transport);
