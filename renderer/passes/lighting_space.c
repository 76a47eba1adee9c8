#include "renderer/passes/lighting_space.h"

static const struct derived *transport_data(const struct bound_plan *bound)
{
    const struct derived *const *derived = bound->instances[0].derived;
    return derived[DERIVED_STAGE] ? derived[DERIVED_STAGE] : derived[DERIVED_TRANSPORT];
}

const struct prepared_transport *bound_transport(const struct bound_plan *bound)
{
    const struct derived *derived = transport_data(bound);
    return derived ? derived->layout : NULL;
}

struct lighting_space lighting_space_of(const struct bound_plan *bound)
{
    const struct prepared_transport *transport = bound_transport(bound);
    if (!transport)
        return (struct lighting_space){.from_world = m3_diagonal((struct v3){1, 1, 1}),
                                       .scale = 1,
                                       .in_world = v3_load(bound->plan->frame->camera.eye)};
    const struct frame *frame = bound->plan->frame;
    return (struct lighting_space){.from_world = m3_transpose(m3_load(frame->turn)),
                                   .scale = transport->voxels_per_unit /
                                            v3_largest(v3_load(frame->stretch)),
                                   .in_world = v3_load(frame->place),
                                   .in_space = transport->subject};
}

bool key_on_transport(const struct bound_plan *bound, const void *more, size_t size,
                      struct bytes *key, struct error *err)
{
    uint64_t serial = transport_data(bound)->serial;
    return bytes_append(key, &serial, sizeof serial, err) && bytes_append(key, more, size, err);
}

struct m3 axes_towards(const struct frame *frame, struct v3 forward)
{
    struct m3 upright = m3_load(frame->upright);
    struct v3 level = m3_apply(upright, forward);
    double azimuth = hypot(level.x, level.z) > 1e-9 ? atan2(-level.x, -level.z) : 0;
    struct v3 right = m3_apply(m3_transpose(upright), v3_from_angles(azimuth + M_PI / 2, 0));
    return (struct m3){{right, v3_cross(forward, right), forward}};
}
