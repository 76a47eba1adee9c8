/* The outside of a capture, as depth maps from all round show it. Trainers fake wood grain, hair
 * and varnish with splats that stick out of their surface; a depth map still finds it flat.
 * Lengths are in pixels of those maps, from the middle of the subject. */
#ifndef LAYOUT_FUSION_H
#define LAYOUT_FUSION_H

#include "shaders/layout/scene.h"

#define FUSION_VIEWS 32
#define FUSION_SUMS 3 /* vectors of four floats, for each splat */

struct fusion_args {
    GPU_PTR(Chunks) chunks;
    GPU_PTR(Words) area; /* of all splats, in points of an average view */
    /* [view of the round][row][column]: a float that grows towards the eye; 0 is empty. */
    GPU_PTR(Words) nearness;
    GPU_PTR(Words) slopes; /* likewise, as signed bytes: the normal in the view, and its weight */
    /* For each splat, as signed bytes: its normal times how far that can be trusted, then how much
     * more that side is seen than the other. */
    GPU_PTR(Words) normals;
    GPU_PTR(Floats4) sums; /* [FUSION_SUMS][splat]: what earlier rounds gathered */
    GPU_VEC3 centre;       /* in scene space */
    float pixels_per_unit;
    uint32_t side;        /* of a map. Only splats in the ball that fills it take part. */
    uint32_t splat_count; /* with each chunk's filling */
    float area_limit;     /* beyond which all splats are drawn fainter, to bound the time */
    uint32_t first, count;
    uint32_t first_view, end_view; /* of this round */
    uint32_t padding;
    GPU_MAT3 views[FUSION_VIEWS]; /* from scene space to across, along and towards the eye */
};
GPU_SIZE(fusion_args, 96 + 36 * FUSION_VIEWS)

#endif
