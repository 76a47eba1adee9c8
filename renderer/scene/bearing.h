/* A splat as it is seen from the subject's centre. */
#pragma once

#include "renderer/base/geometry.h"
#include "renderer/base/numbers.h"
#include "renderer/scene/info.h"
#include "renderer/scene/records.h"

struct bearing {
    struct v3 offset;
    double distance, height;
};

static inline struct bearing bearing_of(const struct scene_info *info, const uint32_t *record)
{
    float position[3];
    record_position(record, position);
    struct v3 stored = {position[0], position[1], position[2]};
    struct v3 offset = v3_sub(v3_add(stored, v3_load(info->header.origin)), v3_load(info->centre));
    return (struct bearing){offset, v3_length(offset), v3_dot(offset, v3_load(info->header.up))};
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
