#include "renderer/env/primaries.h"

#include "renderer/base/geometry.h"
#include "renderer/env/texels.h"

/* Less would move no texel by a step, and is only sRGB written with other digits. */
#define LEAST_DIFFERENCE 1e-3
#define FACTOR_LIMIT 100

static const double srgb_xy[8] = {0.64, 0.33, 0.30, 0.60, 0.15, 0.06, 0.3127, 0.3290};

/* Bradford's, in which one white is scaled to another. */
static const struct m3 cones_from_xyz = {
    {{0.8951, 0.2664, -0.1614}, {-0.7502, 1.7135, 0.0367}, {0.0389, -0.0685, 1.0296}}};

static struct v3 xyz_of(const double xy[2])
{
    return (struct v3){xy[0], xy[1], 1 - xy[0] - xy[1]};
}

/* To the cones' responses as shares of those to the white, so that all whites meet. */
static struct m3 to_adapted_cones(const double xy[8])
{
    struct m3 primaries = m3_transpose((struct m3){{xyz_of(xy), xyz_of(xy + 2), xyz_of(xy + 4)}});
    struct v3 white = xyz_of(xy + 6), seen = m3_apply(cones_from_xyz, white);
    struct m3 to_xyz = m3_multiply(primaries, m3_diagonal(m3_apply(m3_inverse(primaries), white)));
    return m3_multiply(m3_inverse(m3_diagonal(seen)), m3_multiply(cones_from_xyz, to_xyz));
}

struct primaries primaries_of(const double xy[8])
{
    double matrix[3][3];
    m3_store(matrix, m3_multiply(m3_inverse(to_adapted_cones(srgb_xy)), to_adapted_cones(xy)));
    struct primaries primaries = {0};
    bool is_usable = xy[6] > 0 && xy[7] > 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++) {
            double factor = matrix[row][column];
            is_usable = is_usable && fabs(factor) < FACTOR_LIMIT;
            primaries.differ |= fabs(factor - (row == column)) > LEAST_DIFFERENCE;
            primaries.to_srgb[row][column] = is_usable ? (float)factor : 0;
        }
    return is_usable ? primaries : (struct primaries){0};
}

uint32_t primaries_encode(const struct primaries *primaries, const float rgb[3])
{
    if (!primaries->differ)
        return rgbe_encode(rgb);
    float srgb[3] = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            srgb[row] += primaries->to_srgb[row][column] * radiance_clean(rgb[column]);
    return rgbe_encode(srgb);
}
