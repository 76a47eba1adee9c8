/* The space in which a frame is lit: its transport's grid if it has one, and else the world,
 * measured from the eye. */
#pragma once

#include "renderer/passes/pass.h"
#include "renderer/passes/transport.h"

struct lighting_space {
    struct m3 from_world; /* a rotation */
    double scale;
    struct v3 in_world, in_space; /* one point */
};

/* NULL if the plan needs none. */
const struct prepared_transport *bound_transport(const struct bound_plan *bound);

struct lighting_space lighting_space_of(const struct bound_plan *bound);

static inline struct v3 space_direction(const struct lighting_space *space, struct v3 direction)
{
    return m3_apply(space->from_world, direction);
}

static inline struct v3 space_position(const struct lighting_space *space, struct v3 position)
{
    struct v3 offset = space_direction(space, v3_sub(position, space->in_world));
    return v3_add(space->in_space, v3_scale(offset, space->scale));
}

/* Appends what names the transport, and `size` bytes more. */
bool key_on_transport(const struct bound_plan *bound, const void *more, size_t size,
                      struct bytes *key, struct error *err);

/* Rows: right, down and `forward`, a unit vector. Right is level, so that the axes turn smoothly
 * with a light and a sweep does not flicker. */
struct m3 axes_towards(const struct frame *frame, struct v3 forward);
