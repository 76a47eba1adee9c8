/* Normal estimation works on cells: runs of splats in a chunk, which lie close together. A binary
 * tree of boxes over the cells, in their order, finds each cell's nearest others. */
#ifndef LAYOUT_NORMALS_H
#define LAYOUT_NORMALS_H

#include "shaders/layout/scene.h"

#define CELL_SPLATS 32
#define CHUNK_CELLS (CHUNK_SPLATS / CELL_SPLATS)
#define CELL_NEIGHBOURS 12 /* itself included */
#define NO_CELL 0xffffffffU

/* An empty box has low above high. */
struct cell_box {
    GPU_VEC3 low;
    GPU_VEC3 high;
};
GPU_SIZE(cell_box, 24)

/* A covariance. */
struct spread {
    GPU_VEC3 diagonal;
    GPU_VEC3 across; /* xy, yz, zx */
};

/* The cells round one, as a Gaussian. */
struct cloud {
    GPU_VEC3 centre;
    GPU_STRUCT(spread) shape;
};
GPU_SIZE(cloud, 36)

#ifdef VULKAN
ARRAY_VIEW(CellBoxes, cell_box, 4);
ARRAY_VIEW(Clouds, cloud, 4);
#endif

struct normals_args {
    GPU_PTR(Chunks) chunks;
    GPU_PTR(CellBoxes) tree;   /* node 1 is the root, and node k has children 2k and 2k + 1 */
    GPU_PTR(Words) neighbours; /* CELL_NEIGHBOURS for each cell, nearest first */
    GPU_PTR(Clouds) clouds;
    GPU_PTR(Clouds) wider_clouds;
    GPU_PTR(Words) normals;        /* which start as those of shaders/layout/fusion.h */
    GPU_PTR(Words2) rough_normals; /* see shaders/normals/neighbourhood.glsl */
    uint32_t cell_count;
    uint32_t leaf_count; /* a power of two; cell c is node leaf_count + c */
    uint32_t first;      /* the nodes or cells of this dispatch */
    uint32_t count;
    float fused_pixel; /* the width of a pixel of the depth maps, in scene space */
    uint32_t level;    /* the first node of the level that is being made */
};
GPU_SIZE(normals_args, 80)

#endif
