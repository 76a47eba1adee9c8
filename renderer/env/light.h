/* A map as a source of light: its sun, if it has one, and the rest at a size fit for filtering. */
#pragma once

#include "renderer/env/map.h"

struct env_sun {
    bool found;
    float direction[3]; /* in the map's frame */
    float irradiance[3];
    float share;    /* of the map's whole light */
    float variance; /* of its directions each way, in square radians */
};

struct env_light {
    struct env_sun sun;
    float brightest; /* of all values in `texels` */
    uint32_t width, height;
    float texels[][4]; /* equirectangular and without the sun; the fourth value is unused */
};

/* The caller frees the result. */
struct env_light *env_light_create(const struct env_map *map, struct error *err);
