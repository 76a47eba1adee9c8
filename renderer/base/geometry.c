#include "renderer/base/geometry.h"

#include <stddef.h>

/* Enough for a rotation written with two decimals. */
#define SQUARE_TOLERANCE 0.03
#define FLAT_TOLERANCE 1e-9
/* How far from 0, 0, 0, 1 an inverted matrix's last row may have been rounded. */
#define LAST_ROW_TOLERANCE 1e-4

struct m3 m3_inverse(struct m3 m)
{
    const struct v3 *r = m.rows;
    struct m3 cofactors = {{v3_cross(r[1], r[2]), v3_cross(r[2], r[0]), v3_cross(r[0], r[1])}};
    double determinant = v3_dot(r[0], cofactors.rows[0]);
    for (int row = 0; row < 3; row++)
        cofactors.rows[row] = v3_scale(cofactors.rows[row], 1 / determinant);
    return m3_transpose(cofactors);
}

struct m3 m3_normalised(struct m3 m)
{
    return m3_scale(m, 1 / m3_longest_row(m));
}

struct m3 m3_for_normals(struct m3 m)
{
    return m3_normalised(m3_transpose(m3_inverse(m3_normalised(m))));
}

struct m3 m3_turn(struct v3 axis, double cosine, double sine)
{
    struct m3 images = m3_diagonal((struct v3){1, 1, 1});
    for (int i = 0; i < 3; i++) {
        struct v3 v = images.rows[i];
        struct v3 along = v3_scale(axis, v3_dot(axis, v) * (1 - cosine));
        images.rows[i] =
            v3_add(v3_add(v3_scale(v, cosine), v3_scale(v3_cross(axis, v), sine)), along);
    }
    return m3_transpose(images);
}

struct m3 m3_from_quaternion(const double q[4])
{
    double w = q[0], x = q[1], y = q[2], z = q[3];
    double s = 2 / (w * w + x * x + y * y + z * z);
    return (struct m3){{{1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
                        {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
                        {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}}};
}

struct m3 m3_upright(struct v3 up)
{
    struct v3 axis = v3_cross(up, (struct v3){0, 1, 0});
    if (!v3_has_direction(axis))
        return m3_turn((struct v3){1, 0, 0}, up.y, 0);
    return m3_turn(v3_unit(axis), up.y, v3_length(axis));
}

struct v3 v3_from_angles(double azimuth, double elevation)
{
    return (struct v3){sin(azimuth) * cos(elevation), sin(elevation),
                       cos(azimuth) * cos(elevation)};
}

struct v3 v3_on_sphere(unsigned index, unsigned count)
{
    return v3_from_angles(index * M_PI * (3 - sqrt(5)), asin(1 - (2.0 * index + 1) / count));
}

const double pose_identity[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};

struct m3 pose_axes(const double pose[12])
{
    return m3_transpose((struct m3){{v3_load(pose), v3_load(pose + 4), v3_load(pose + 8)}});
}

struct v3 pose_position(const double pose[12])
{
    return (struct v3){pose[3], pose[7], pose[11]};
}

void pose_store(double pose[12], struct m3 axes, struct v3 position)
{
    struct m3 rotation = m3_transpose(axes);
    for (size_t row = 0; row < 3; row++)
        v3_store(pose + 4 * row, rotation.rows[row]);
    pose[3] = position.x;
    pose[7] = position.y;
    pose[11] = position.z;
}

bool pose_has_last_row(const double matrix[16])
{
    return v3_length(v3_load(matrix + 12)) + fabs(matrix[15] - 1) < LAST_ROW_TOLERANCE;
}

bool axes_are_square(struct m3 axes)
{
    double size = v3_dot(axes.rows[0], axes.rows[0]);
    bool square = isnormal(size);
    for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++) {
            double product = v3_dot(axes.rows[i], axes.rows[j]) / size;
            square = square && fabs(product - (i == j ? 1 : 0)) < SQUARE_TOLERANCE;
        }
    return square;
}

bool axes_straighten(struct m3 *axes)
{
    double least_length = FLAT_TOLERANCE * v3_length(axes->rows[2]);
    for (int i = 2; i >= 0; i--) {
        struct v3 row = axes->rows[i];
        for (int done = 2; done > i; done--)
            row = v3_sub(row, v3_scale(axes->rows[done], v3_dot(row, axes->rows[done])));
        if (!v3_has_direction(row) || v3_length(row) < least_length)
            return false;
        axes->rows[i] = v3_unit(row);
    }
    return true;
}

struct m3 axes_from_opengl(struct m3 axes)
{
    return (struct m3){{axes.rows[0], v3_scale(axes.rows[1], -1), v3_scale(axes.rows[2], -1)}};
}
