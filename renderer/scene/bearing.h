/* A splat as it is seen from the subject's centre. */
#pragma once

#include "renderer/base/numbers.h"
#include "renderer/scene/info.h"
#include "renderer/scene/records.h"

struct bearing {
    double distance, height;
};

static inline struct bearing bearing_of(const struct scene_info *info, const uint32_t *record)
{
    float position[3];
    record_position(record, position);
    double squares = 0, height = 0;
    for (int axis = 0; axis < 3; axis++) {
        double offset = position[axis] + info->header.origin[axis] - info->centre[axis];
        squares += offset * offset;
        height += offset * info->header.up[axis];
    }
    return (struct bearing){sqrt(squares), height};
}

/* A Gaussian seen face on covers 2 pi times the product of its two larger deviations. */
static inline double share_of_view(const uint32_t *record, double distance)
{
    const double greatest_share = 0.0375;
    uint32_t x = record[PLANE_SCALE] & UINT16_MAX, y = record[PLANE_SCALE] >> 16;
    uint32_t z = record[PLANE_SCALE + 1] & UINT16_MAX;
    double size = deviation_from_code((double)(x + y + z - min_u64(min_u64(x, y), z)) / 2);
    return record_opacity(record) * fmin(size * size / (2 * distance * distance), greatest_share);
}
