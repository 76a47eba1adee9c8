#pragma once

#include <math.h>

struct box {
    float low[3], high[3];
};

static inline struct box box_empty(void)
{
    return (struct box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void box_add(struct box *box, const float point[3])
{
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = box->low[axis] < point[axis] ? box->low[axis] : point[axis];
        box->high[axis] = box->high[axis] > point[axis] ? box->high[axis] : point[axis];
    }
}

static inline float box_side(const struct box *box, int axis)
{
    return box->high[axis] - box->low[axis];
}

static inline float box_middle(const struct box *box, int axis)
{
    return 0.5F * box->low[axis] + 0.5F * box->high[axis];
}

static inline int box_longest_axis(const struct box *box)
{
    int axis = box_side(box, 1) > box_side(box, 0);
    return box_side(box, 2) > box_side(box, axis) ? 2 : axis;
}
