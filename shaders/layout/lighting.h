/* A frame's lights and material overrides. They are given in the lighting space: with
 * FEATURE_SHADOWS the transport's grid, and else the world, measured from the eye so that floats
 * hold a scene far from the origin. */
#ifndef LAYOUT_LIGHTING_H
#define LAYOUT_LIGHTING_H

#include "shaders/layout/captured_light.h"
#include "shaders/layout/choices.h"
#include "shaders/layout/environment.h"
#include "shaders/layout/shadow_map.h"
#include "shaders/layout/transport.h"

#define LIGHT_LIMIT 10

/* What a frame uses beyond distant lights. A pass variant leaves out the code of the rest. */
#define FEATURE_LAMPS 1
#define FEATURE_SHADOWS 2
#define FEATURE_MAP 4
#define FEATURE_MIRRORS 8   /* something is smooth enough for reflections to be traced */
#define FEATURE_CAPTURED 16 /* colours hold the light of a capture, which is taken out */
/* Every coat is a capture's estimated one. That is faint and rough, so it makes do with one look at
 * the map, and with the diffuse lobe's share of the sky and of bounced light. */
#define FEATURE_MATTE 32
/* There are objects. Their materials are final, and the main scene's are not. */
#define FEATURE_OBJECTS 64

/* Reflections are traced wholly below the first roughness, and not at all above the second. */
#define MIRROR_ROUGHNESS 0.17
#define SATIN_ROUGHNESS 0.4

struct light {
    GPU_STRUCT(shadow_map) shadow;
    GPU_VEC3 place; /* a position, or the direction towards a distant light */
    uint32_t type;  /* LIGHT_* */
    GPU_VEC3 irradiance;
    float radius;  /* a length, or an angle for a distant light */
    GPU_VEC3 cone; /* a spot's axis, scaled so that the offset below gives 0 to 1 across its edge */
    float cone_offset;
    GPU_VEC3 half_width, half_height; /* of an area lamp, which shines along their cross product */
};
GPU_SIZE(light, 160)

/* Replacements for the scene's own values; negative where those hold. */
struct overrides {
    GPU_VEC3 base_color;
    float roughness;
    float metallic;
    float specular;
    GPU_VEC3 albedo_scale; /* always holds */
    uint32_t padding;
};
GPU_SIZE(overrides, 40)

struct lighting {
    GPU_STRUCT(light) lights[LIGHT_LIMIT]; /* those that shine; MODE_SHADOW shows the first */
    GPU_STRUCT(environment) map;
    GPU_STRUCT(transport) transport;
    GPU_STRUCT(captured_light) captured;
    GPU_PTR(Words4) ambient; /* LAYER_AMBIENT */
    GPU_PTR(Words) radiance; /* of each patch, from LAYER_BOUNCE */
    GPU_STRUCT(overrides) overrides;
    GPU_STRUCT(shadow_map) objects_shadow; /* what they alone keep from the captured sun */
    GPU_MAT3 from_world;                   /* the rotation into the lighting space */
    GPU_VEC3 eye;
    float scale; /* its units to one of the world */
    uint32_t light_count;
    uint32_t features;       /* FEATURE_* */
    uint32_t scene_receives; /* 0 if only the ground shows shadows */
    uint32_t mode;           /* MODE_* */
    uint32_t is_capture;     /* the main scene stores no materials, and has loose layers */
    uint32_t padding;
    /* With the captured light as the map. Its fill goes with it. Where the colours keep their own
     * highlights, the map and its sun add none. */
    GPU_VEC3 fill;
    uint32_t keeps_highlights;
    uint32_t map_sun; /* its place in `lights`, or past them */
};
GPU_SIZE(lighting, 704 + 160 * LIGHT_LIMIT)

#endif
