/* The layers of light, which turn a transport and a frame's lights into the light on each patch.
 * Colours are RGBE words.
 *
 *   LAYER_SHADOW       a shadow_map's depths
 *   LAYER_SKY          the map along each ray, and the share of its light that each patch gets
 *   LAYER_BOUNCE       what each cluster and each patch sends out
 *   LAYER_AMBIENT      for each patch that the eye may see, all but its direct lights: the share of
 *                      the map and the bounced light, for the diffuse lobe and then the specular
 *   LAYER_MATTE        the same with FEATURE_MATTE: for every patch, and the diffuse lobe alone
 *   LAYER_GROUND_RAYS  masks, as patches have them, for a lattice of points on the ground
 *   LAYER_GROUND_SKY   the share of the map's light that is kept from each of those points */
#ifndef LAYOUT_LIGHT_H
#define LAYOUT_LIGHT_H

#include "shaders/layout/ground.h"
#include "shaders/layout/lighting.h"

/* For each beam and sense, and each set of stopped rays: the light of the open rays and of the
 * rest. */
#define SKY_TABLE_ENTRIES (2 * BEAMS * 16)

#define SHADOW_UNREACHED 0x7f000000U /* the bits of a depth */
#define AMBIENT_UNKNOWN 0xffffffffU  /* in the first word, for a patch that is buried or unseen */

/* Bits of a variant, above the FEATURE_* bits. */
#define LIGHT_ON_GROUND 128

struct shadow_args {
    GPU_STRUCT(shadow_map) map;
    GPU_PTR(Words2) surfels;
    uint32_t first, count;
};
GPU_SIZE(shadow_args, 104)

/* One passing of light from cluster to cluster. */
struct bounce_args {
    GPU_PTR(Words) links;
    GPU_PTR(Words2) sources;      /* of each cluster: its direct radiance, and its albedo */
    GPU_PTR(Words) before, after; /* its radiance */
    GPU_PTR(Words) arriving;      /* the mean radiance that it sees */
    uint32_t cluster_count;
    uint32_t first, count;
    uint32_t padding;
};
GPU_SIZE(bounce_args, 56)

struct light_args {
    GPU_STRUCT(lighting) lighting;
    GPU_STRUCT(ground) ground;
    GPU_PTR(Words2) sky_table;
    GPU_PTR(Words) sky_shares;
    GPU_PTR(Words) ground_masks;
    GPU_PTR(Words2) sources;
    GPU_PTR(Words) cluster_radiance, arriving;
    GPU_PTR(Words4) unsmoothed;
    GPU_VEC3 view_axis;
    float view_angle; /* from that axis, beyond which the eye sees nothing */
    uint32_t is_orthographic;
    uint32_t first, count;
    GPU_STRUCT(overrides) overrides[1 + OBJECT_LIMIT]; /* by a cell's owner */
    GPU_STRUCT(beams) beams;
};

#endif
