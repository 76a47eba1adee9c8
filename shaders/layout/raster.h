/* The rasteriser: cull, project, plan, bin, split, sort, blend. docs/architecture.md has the
 * overview. */
#ifndef LAYOUT_RASTER_H
#define LAYOUT_RASTER_H

#include "shaders/layout/display.h"
#include "shaders/layout/layers.h"
#include "shaders/layout/lens.h"
#include "shaders/layout/lighting.h"
#include "shaders/layout/scene.h"

/* A tile has a sorted list of splats. Each of its 4x4 blocks is blended by one subgroup. */
#define TILE_SIDE 32
#define FINE_TILE_SIDE 16 /* where splats are so dense that lists would get long */
#define TILE_BLOCKS 16
/* A layer is drawn in regions of at most so many tiles, and 256 each way. */
#define REGION_TILE_LIMIT 8192

/* A coarse entry is the part of a splat that falls on 4x4 tiles; most splats have one. Binning
 * makes it an entry in each of those tiles' lists. A batch is up to CHUNK_SPLATS coarse entries of
 * one chunk, in three planes: id, depth, and tile x:8, y:8, mask:16. */
#define BATCH_WORDS (3 * CHUNK_SPLATS)

/* A longer list is first split by depth, in as many rounds as it takes, into parts of about this
 * step. Both are powers of two or one and a half times one. */
#define SORT_CAPACITY 1024
#define SORT_PART_STEP (SORT_CAPACITY * 3 / 4)
#define SPLIT_ROUND_LIMIT 8

/* lavapipe gives a shader run 65,535 loop passes in all, then leaves its loops without any error.
 * So on a CPU device one round of blending takes this much of a tile's list. */
#define BLEND_ROUND_ENTRIES 16384
#define CARRY_FLOATS 14 /* that a sample hands from one round to the next */

#define ENTRY_OVERREAD 256 /* entries past the last that blending may load */

#define GROUPS_ROW 32768 /* long dispatches are folded into rows of this many workgroups */

/* Pass variants: the LAYER_* kind, and these flags. */
#define RASTER_LAYER_MASK 3
#define RASTER_SURFELS 4
#define RASTER_MATERIALS 8       /* blend: roughness and metallic differ between splats */
#define RASTER_SHADOWS 8         /* project: the lighting has FEATURE_SHADOWS */
#define RASTER_DISPLAY 16        /* blend: write finished pixels in place of the layer */
#define RASTER_CAPTURED_COLOR 16 /* project: as the projection says */
#define RASTER_FULL_LIGHTING 32  /* project: there are lamps or a map */
#define RASTER_FINE 32           /* blend: tiles are FINE_TILE_SIDE */
#define RASTER_ORTHOGRAPHIC 64   /* project: the lens; else a pinhole */
#define RASTER_FOR_SHADOWS 64    /* blend: as the projection says */
#define RASTER_WARPED 128        /* project: the lens is neither of those */
#define RASTER_STAGED 256        /* the layer has objects */
#define RASTER_VARIANTS 512

#define SPLAT_FACING_TURNED 0
#define SPLAT_FACING_KEPT 1
#define SPLAT_FACING_CULLED 2

/* The arguments of an indirect dispatch with a workgroup for each of `count` items. */
struct work_count {
    uint32_t groups_x, groups_y, groups_z;
    uint32_t count;
};
GPU_SIZE(work_count, 16)

/* Tells the host whether the region was drawn, and if not, what it needs. */
struct raster_report {
    uint32_t batch_count;
    uint32_t entry_count; /* saturates */
    uint32_t longest_list;
    uint32_t unsorted; /* segments left after the last round */
};
GPU_SIZE(raster_report, 16)

struct raster_control {
    GPU_STRUCT(raster_report) report;
    GPU_STRUCT(work_count) batches;
    GPU_STRUCT(work_count) sorts[2];     /* of whole lists, and of the parts of split ones */
    GPU_STRUCT(work_count) drawn_blocks; /* on a CPU device: tiles that are not empty, by blocks */
    GPU_STRUCT(work_count) splits[SPLIT_ROUND_LIMIT + 1];
    /* These are zero between regions, as the tile counts are. */
    GPU_STRUCT(work_count) chunks;
    uint32_t batches_taken;
};
GPU_SIZE(raster_control, 100 + 16 * (SPLIT_ROUND_LIMIT + 1))

#define CULL_THREADS 64
#define CULL_PLANES 5

/* A side of the region's frustum. Nothing at `p` from the eye shows if dot(normal, p) + offset
 * exceeds `reach` times its largest deviation. */
struct cull_plane {
    GPU_VEC3 normal;
    float offset;
    float reach;
};
GPU_SIZE(cull_plane, 20)

/* What stands for a splat's base colour. The last two are sRGB, and are blended as in training. */
#define COLOR_BASE 0
#define COLOR_SEEN 1      /* from the eye */
#define COLOR_MEAN_SEEN 2 /* from all round its normal */

/* How one of several scenes joins the rest in a layer. */
struct staging {
    GPU_PTR(Words2) estimated_materials; /* or null */
    GPU_STRUCT(overrides) overrides;     /* an object's */
    float delight;
    uint32_t owner;       /* 0 for the main scene */
    uint32_t first_chunk; /* its place among those of all the scenes */
    uint32_t is_linear;   /* the main scene's colours, and so the layer's */
};
GPU_SIZE(staging, 64)

/* All that decides what one scene adds to a layer, lights aside; the cache compares these bytes.
 * Scene space is the coordinates that chunks store; the world is measured from the eye. */
struct projection {
    GPU_PTR(Chunks) chunks;
    GPU_PTR(Words) estimated_normals; /* or null */
    GPU_MAT3 view_from_scene;
    GPU_MAT3 world_from_scene;
    GPU_MAT3 normal_from_scene;
    GPU_VEC3 eye, eye_remainder; /* in scene space; their sum has twice a float's digits */
    GPU_VEC3 crop_low, crop_high;
    GPU_VEC2 focal, principal;
    GPU_VEC2 least_slope, greatest_slope; /* of x/z and y/z, for the Jacobian */
    float near;
    float dilation; /* px^2 */
    uint32_t antialias;
    uint32_t chunk_count;
    uint32_t sh_degree;
    uint32_t normal_plane, material_plane; /* 0 where not stored */
    uint32_t facing;                       /* SPLAT_FACING_* */
    uint32_t linear_color;
    uint32_t tile_side;
    uint32_t region_width_limit; /* in samples */
    GPU_STRUCT(lens_model) lens;
    GPU_VEC3 forward; /* in scene space */
    uint32_t is_staged;
    uint32_t width, height;
    uint32_t layer_kind;
    uint32_t surfels;
    uint32_t for_shadows;   /* see LAYER_SURFACE */
    uint32_t color_kind;    /* COLOR_* */
    uint32_t with_captured; /* see LAYER_SURFACE */
    uint32_t padding;
    uint32_t layer_has_surfels; /* so that other splats too are stored as surfels */
    uint32_t layer_chunks;      /* of all its scenes */
    GPU_STRUCT(staging) staging;
};
GPU_SIZE(projection, 416)

/* The part of the layer in hand. */
struct raster_region {
    uint32_t first_tile_x, first_tile_y, tiles_wide, tiles_high;
    uint32_t tile_side;
};
GPU_SIZE(raster_region, 20)

/* In the arguments below, `first` is the item of the dispatch's first workgroup. A list of segments
 * holds for each its tile, first entry and count, and which copy of the entries it is in. */

struct cull_args {
    GPU_PTR(Control) control;
    GPU_PTR(Words4) shown_chunks; /* address of the planes, index */
    GPU_STRUCT(projection) view;
    GPU_STRUCT(raster_region) region;
    GPU_STRUCT(cull_plane) planes[CULL_PLANES];
};

struct project_args {
    GPU_PTR(Control) control;
    GPU_PTR(Words4) shown_chunks; /* null takes all chunks */
    GPU_PTR(Words) tile_counts;
    GPU_PTR(Quads) records;        /* two for each splat id: its ellipse and payload */
    GPU_PTR(Words4) extras;        /* one for each id, in LAYER_SURFACE */
    GPU_PTR(Floats4) surfels;      /* three for each id */
    GPU_PTR(Words2) batch_headers; /* count of coarse entries, window corner */
    GPU_PTR(Words) batches;
    GPU_STRUCT(projection) view;
    GPU_STRUCT(raster_region) region;
    uint32_t batch_limit;
    uint32_t first;
    uint32_t padding;
    GPU_STRUCT(lighting) lighting; /* given only for LAYER_SHADED */
};

struct plan_args {
    GPU_PTR(Control) control;
    GPU_PTR(Words) tile_counts;
    GPU_PTR(Words) tile_cursors;
    GPU_PTR(Words4) tiles;       /* a segment for each, longest first */
    GPU_PTR(Words4) short_lists; /* those that are ready to sort */
    GPU_STRUCT(raster_region) region;
    uint32_t batch_limit, entry_limit;
};

struct bin_args {
    GPU_PTR(Control) control;
    GPU_PTR(Words) tile_cursors;
    GPU_PTR(Words2) batch_headers;
    GPU_PTR(Words) batches;
    GPU_PTR(Pairs) entries; /* id, depth; once sorted, id and block mask */
    GPU_STRUCT(raster_region) region;
    uint32_t first;
};

/* For splitting and sorting. */
struct order_args {
    GPU_PTR(Control) control;
    GPU_PTR(Quads) records;
    GPU_PTR(Pairs) entries;
    GPU_PTR(Pairs) spare_entries;
    GPU_PTR(Words4) segments;   /* to work on */
    GPU_PTR(Words4) long_parts; /* for the next round of splitting */
    GPU_PTR(Words4) short_parts;
    GPU_STRUCT(raster_region) region;
    uint32_t round;
    uint32_t first;
};

/* For blending and clearing. */
struct blend_args {
    GPU_PTR(Control) control;
    GPU_PTR(Report) report;
    GPU_PTR(Words4) tiles;
    GPU_PTR(Pairs) entries;
    GPU_PTR(Quads) records;
    GPU_PTR(Words4) extras;
    GPU_PTR(Floats4) surfels;
    GPU_PTR(Floats) carry;
    GPU_PTR(Words) layer;
    GPU_STRUCT(projection) view;
    GPU_STRUCT(display) display;
    GPU_STRUCT(raster_region) region;
    uint32_t split_rounds; /* that came before */
    uint32_t round;
    uint32_t first;
};

#endif
