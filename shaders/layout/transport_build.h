/* The making of shaders/layout/transport.h. Every sum is of integers, and no value depends on the
 * order in which things were numbered, so a scene always gives the same light. */
#ifndef LAYOUT_TRANSPORT_BUILD_H
#define LAYOUT_TRANSPORT_BUILD_H

#include "shaders/layout/scene.h"
#include "shaders/layout/transport.h"

/* Splats are spread over the grid as points. A run is up to this many points of one splat. */
#define RUN_POINTS 32

/* Variants of `deposit`: what the points are added to. */
#define DEPOSIT_BRICKS 0
#define DEPOSIT_VOXELS 1
#define DEPOSIT_SUMS 2

/* The words of `surfel_sums` and `cell_sums`: weighted means in fixed point. */
#define SUM_POSITION 0
#define SUM_TENSOR 3 /* of the normal: xx, yy, zz, xy, yz, zx */
#define SURFEL_SUMS 9
#define SUM_NORMAL 9
#define SUM_COLOR 12
#define SUM_BLUR 15   /* how vague the splats leave the surface's place, as a share of BLUR_LIMIT */
#define SUM_FINISH 16 /* roughness and metallic, or a capture's sheen */
#define CELL_SUMS (SUM_FINISH + SHEEN_HARMONICS)
#define BLUR_LIMIT 8.0
/* With owners, after roughness, metallic and specular: the objects' share, and the greatest of
 * their points' weights above the number of its owner. */
#define SUM_OF_OBJECTS (SUM_FINISH + 3)
#define SUM_OWNER (SUM_FINISH + 4)

/* A weight is optical depth times area, in fixed point. */
#define WEIGHT_UNIT 4096.0

/* The words of `counters`. */
#define COUNT_RUNS 0
#define COUNT_BRICKS 1
#define COUNT_SURFELS 2
#define COUNT_CELLS 3
#define COUNT_CLUSTERS 4
#define COUNTERS 5

/* `heights` counts surfels by their height over the subject's centre, the middle bin. */
#define HEIGHT_BINS 16384
#define HEIGHT_BIN_STEPS 2.0 /* to a voxel */

/* Variants of `rays`. */
#define RAYS_FIRST 0  /* of each beam */
#define RAYS_OTHERS 1 /* where the first leave a doubt */

/* The splats of one scene that block light, and where they lie in the grid. */
struct casters {
    GPU_PTR(Chunks) chunks;
    GPU_PTR(Words) estimated_normals;    /* or null */
    GPU_PTR(Words2) estimated_materials; /* likewise */
    GPU_VEC3 centre, place;              /* of its subject, in scene space and in the grid */
    GPU_MAT3 to_grid, normal_to_grid;
    GPU_VEC3 crop_low, crop_high;
    GPU_VEC4 ceiling; /* a plane, measured from `centre`; nothing on its positive side casts */
    float range;      /* in scene space */
    float delight;    /* of the estimated materials */
    uint32_t normal_plane, material_plane;
    uint32_t linear_color;
    uint32_t surfels;
    uint32_t sh_degree;
    uint32_t owner;
};
GPU_SIZE(casters, 192)

struct transport_build_args {
    GPU_STRUCT(transport) transport;
    GPU_STRUCT(casters) casters;
    GPU_PTR(Words) counters;
    GPU_PTR(Words2) runs;        /* splat, first point */
    GPU_PTR(Words) other_grid;   /* what `distance` reads */
    GPU_PTR(Words) brick_places; /* of each brick: its place in the grid, x:10, y:10, z:10 */
    GPU_PTR(Words) weights;      /* of each voxel of each brick */
    GPU_PTR(Words) surfel_sums;
    GPU_PTR(Words) cell_sums;
    GPU_PTR(Words) first_masks; /* as if each beam were its first ray */
    GPU_PTR(Words) results;     /* of `heights` and `tables`, for the host */
    uint32_t run_capacity;
    uint32_t axis;          /* of `distance` */
    uint32_t cluster_shift; /* a cluster spans 2^this bricks each way */
    uint32_t first, count;  /* the items of this dispatch */
    GPU_VEC3 up;
    float spacing;          /* of a splat's points, in voxels */
    uint32_t has_a_capture; /* among its scenes: a surface that is thick and loose */
    uint32_t item_beams;    /* that an item of `rays` takes; it divides GROUP_BEAMS */
    uint32_t padding;
};
GPU_SIZE(transport_build_args, 472)

#endif
