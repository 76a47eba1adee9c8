/* What each light sees of a transport's surfels. */
#pragma once

#include "renderer/passes/lighting_space.h"

/* The light must have a shadow layer. `depths` is that layer's address, once it has one. */
struct shadow_map shadow_map_describe(const struct bound_plan *bound,
                                      const struct plan_light *light);

/* `axes` are the light's, in the grid. The caller gives it `depths` of shadow_map_bytes. */
struct shadow_map shadow_map_of_sun(const struct prepared_transport *transport, struct m3 axes,
                                    double deviation);
uint64_t shadow_map_bytes(const struct shadow_map *map);
bool shadow_map_record(struct gpu_job *job, const struct prepared_transport *transport,
                       const struct shadow_map *map, struct error *err);

extern const struct layer_pass shadow_layer_pass;
