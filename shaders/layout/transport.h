/* What light transport knows of a scene: its surface in a sparse grid, and what each part of that
 * surface sees. None of it depends on a light or a camera. Lengths are in voxels.
 *
 *   surfel   a disc that stands for the splats in one opaque voxel, and stops rays
 *   cell     2x2x2 voxels, with the plane and the material of the splats in them
 *   patch    one side of a cell: number side * cell_count + cell
 *   brick    2x2x2 cells, the unit of storage
 *   cluster  the patches of a few bricks that face one way; light bounces between clusters */
#ifndef LAYOUT_TRANSPORT_H
#define LAYOUT_TRANSPORT_H

#include "shaders/layout/shared.h"

#define BRICK_SIDE 4
#define GRID_SIDE_LIMIT 2040    /* voxels; a position is three 16-bit numbers */
#define POSITION_STEPS 32.0     /* to a voxel */
#define BRICK_DISTANCE_LIMIT 15 /* in bricks */
#define SURFEL_RADIUS 0.95
#define LIFT_STEPS 8.0 /* to a voxel; 0 marks a buried patch */

/* A patch looks along BEAMS axes, each in whichever sense leaves its surface. The axes tile a
 * hemisphere in equal squares, and a beam is four rays. */
#define BEAMS_SIDE 12
#define BEAMS (BEAMS_SIDE * BEAMS_SIDE)
#define BEAM_RAYS 4
#define GROUP_BEAMS 8 /* whose rays fill one word of a mask */
#define BEAM_GROUPS (BEAMS / GROUP_BEAMS)

#define CLUSTER_LIMIT 65535 /* a link is 16 bits; 0 stands for nothing, and is black */
#define CLUSTER_MEMBERS 16
#define CLUSTER_LINKS 32
#define PATCH_NEIGHBOURS 8

/* A capture's sheen is how its brightness varies with the view: its first harmonics, each a signed
 * byte. Summed over a cell, the noise of training cancels. */
#define SHEEN_HARMONICS 8
#define SHEEN_LIMIT 0.4

#define ALBEDO_SIDE 32

struct transport {
    /* For each brick of the grid, x fastest: the distance to the nearest stored brick:8, 0 for
     * itself, and that brick's number:24. */
    GPU_PTR(Words) grid;
    /* A bit for each opaque voxel:64, a byte to a cell | first surfel | cells:8, first cell:24. */
    GPU_PTR(Words4) bricks;
    /* x, y | z, normal (octahedral, snorm8 x 2). With owners, x is odd for an object's. */
    GPU_PTR(Words2) surfels;
    /* The same two words | for each side its lift:8, then its openness:8 | the rest of its sheen. A
     * patch looks from its lift above the plane, where the surface's own splats end. */
    GPU_PTR(Words4) cells;
    /* Of each cell: the root of its base colour:10 x 3 | roughness and metallic, or its sheen.
     * With owners, the second is bytes: roughness, metallic, specular, and the owner. */
    GPU_PTR(Words2) materials;
    GPU_PTR(Words) masks;     /* [group][patch]: a bit for each ray that is stopped */
    GPU_PTR(Words4) links;    /* [group][patch]: for each beam, the cluster that stops it */
    GPU_PTR(Floats) openness; /* of each patch: the cosine-weighted share of its rays that escape */
    GPU_PTR(Words) neighbours; /* [k][patch]: a patch beside it:24, and how alike they are:8 */
    GPU_PTR(Words) patch_clusters;
    GPU_PTR(Words) members;       /* [cluster][k]: a fair sample of its patches */
    GPU_PTR(Words) cluster_links; /* [k][cluster]: a cluster that it sees:16, with a weight:16 */
    GPU_PTR(Floats4) albedos;     /* the material's, by shaders/lib/albedo.glsl */
    GPU_VEC3 subject, per_range;  /* the range is the unit ball of (p - subject) per_range */
    uint32_t size[3];             /* in bricks */
    uint32_t surfel_count;
    uint32_t cell_count;
    uint32_t cluster_count; /* with number 0 */
    uint32_t has_owners;    /* it is of several scenes: 0 is the main one, and 1 the first object */
    uint32_t padding;
};
GPU_SIZE(transport, 160)

/* Beam axes as arguments, which every device reads quickly. */
struct beams {
    GPU_VEC3 axes[BEAMS];
};

#endif
