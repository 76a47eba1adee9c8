/* Orders points by a k-d tree whose cells hold whole chunks. */
#pragma once

#include <stdint.h>

#include "renderer/scene/box.h"

struct point {
    float at[3];
    uint32_t index;
};

struct box points_box(const struct point *points, uint32_t count);

/* Moves the points below `plane` on `axis` to the front, and counts them. */
uint32_t points_partition(struct point *points, uint32_t count, int axis, float plane);

/* Writes the points' indices so that each aligned run of CHUNK_SPLATS, and each half of such a run
 * down to 32, is a cell. Coincident points come by rising index. The result depends on the set of
 * points alone, not on their order, which is lost. */
void points_order(struct point *points, uint32_t count, uint32_t *indices);
