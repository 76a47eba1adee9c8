#include "renderer/passes/ground.h"

#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/lighting_space.h"

struct ground ground_describe(const struct bound_plan *bound)
{
    const struct frame_plan *plan = bound->plan;
    if (!plan->shows_ground)
        return (struct ground){.opacity = -1};
    const struct frame_params *params = &plan->frame->params;
    const struct prepared_transport *transport = bound_transport(bound);
    struct lighting_space space = lighting_space_of(bound);
    /* A turn of the scene is about up, which is therefore the same in the grid. */
    struct v3 up = v3_load(plan->frame->upright[1]);
    double height = param_given(params, PARAM_GROUND_HEIGHT)
                        ? (params->ground_height - v3_dot(up, space.in_world)) * space.scale
                        : transport->floor;
    struct v3 extent = transport_extent(&transport->layout);
    struct v3 offset = v3_sub(v3_scale(extent, 0.5), transport->subject);
    struct v3 centre = v3_add(v3_scale(extent, 0.5), v3_scale(up, height - v3_dot(up, offset)));

    int sky = frame_plan_find_layer(plan, LAYER_GROUND_SKY);
    struct ground ground = {.map_shadow = sky == NO_LAYER ? 0 : bound->layers[sky],
                            .spread = 0.5 * transport->radius,
                            .opacity = params->ground_opacity};
    gpu_store_vector(ground.centre, centre);
    gpu_store_vector(ground.up, up);
    return ground;
}
