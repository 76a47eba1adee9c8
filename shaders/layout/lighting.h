/* A frame's lights and material overrides. Everything is on the file's axes, and positions are
 * measured from the eye, so that floats hold them in a scene far from the origin. */
#ifndef LAYOUT_LIGHTING_H
#define LAYOUT_LIGHTING_H

#include "shaders/layout/choices.h"
#include "shaders/layout/environment.h"

#define LIGHT_LIMIT 10

/* What a frame uses beyond the main light. A pass variant can leave out the code of the rest. */
#define FEATURE_EXTRA_LIGHTS 1
#define FEATURE_SHADOWS 2
#define FEATURE_MAP 4

/* LAYER_SHADOW holds, for each of these transmittances, the depth where it is first passed, or
 * SHADOW_UNREACHED. Each stands for a quarter of the light. */
#define SHADOW_LEVELS 0.875, 0.625, 0.375, 0.125
#define SHADOW_UNREACHED 1e30

struct shadow_map {
    GPU_PTR(Floats4) depths;
    GPU_MAT3 from_world; /* to texels, along the light's right, down and forward */
    GPU_VEC3 eye;        /* where the camera is in those coordinates */
    float texels_per_unit;
    float thickness; /* of a surface, in texels: nothing nearer than this shadows a point */
    float softness;  /* how much an edge widens (its deviation) for each texel of distance */
    uint32_t size;   /* texels each way; 0 where there is no map */
};
GPU_SIZE(shadow_map, 72)

struct light {
    GPU_STRUCT(shadow_map) shadow;
    GPU_VEC3 place; /* a position, or the direction towards a distant light */
    float is_near;  /* 1 for a position, else 0 */
    GPU_VEC3 irradiance;
    float variance; /* of its directions each way, in square radians */
    GPU_VEC3 cone; /* a spot's axis, scaled so that the offset below gives 0 to 1 across its edge */
    float cone_offset;
};
GPU_SIZE(light, 120)

/* The plane that catches shadows. */
struct ground {
    GPU_VEC3 up;
    float drop; /* how far below the eye it lies; 0 where it is not shown */
};
GPU_SIZE(ground, 16)

struct lighting {
    /* The main light; with FEATURE_MAP, the map's sun; then the lamps. */
    GPU_STRUCT(light) lights[LIGHT_LIMIT];
    GPU_STRUCT(environment) map;
    GPU_STRUCT(ground) ground;
    uint32_t light_count;
    uint32_t features;       /* FEATURE_* */
    uint32_t scene_receives; /* 0 if only the ground shows shadows */
    uint32_t mode;           /* MODE_* */
    GPU_VEC3 base_color;     /* overrides; negative where the scene's values hold */
    float roughness;
    float metallic;
    uint32_t padding;
};
GPU_SIZE(lighting, 256 + 120 * LIGHT_LIMIT)

#endif
