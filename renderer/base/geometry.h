/* Vectors and 3x3 matrices in doubles: scenes far from the origin need more than cglm's floats. */
#pragma once

#include <math.h>
#include <stdbool.h>

/* Beyond this, squares of lengths leave the range of the shaders' floats. */
#define LENGTH_LIMIT 1e15
#define PIXEL_LIMIT 1e9

struct v3 {
    double x, y, z;
};

struct m3 {
    struct v3 rows[3];
};

static inline struct v3 v3_load(const double from[3])
{
    return (struct v3){from[0], from[1], from[2]};
}

static inline void v3_store(double to[3], struct v3 v)
{
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

static inline struct v3 v3_add(struct v3 a, struct v3 b)
{
    return (struct v3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct v3 v3_sub(struct v3 a, struct v3 b)
{
    return (struct v3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct v3 v3_scale(struct v3 v, double factor)
{
    return (struct v3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double v3_dot(struct v3 a, struct v3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct v3 v3_cross(struct v3 a, struct v3 b)
{
    return (struct v3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double v3_largest(struct v3 v)
{
    return fmax(fmax(v.x, v.y), v.z);
}

static inline double v3_length(struct v3 v)
{
    return sqrt(v3_dot(v, v));
}

/* Whether v3_unit() can be taken; false for NaN too. */
static inline bool v3_has_direction(struct v3 v)
{
    return isnormal(v3_dot(v, v));
}

static inline struct v3 v3_unit(struct v3 v)
{
    double length = v3_length(v);
    return (struct v3){v.x / length, v.y / length, v.z / length};
}

static inline struct m3 m3_load(const double from[3][3])
{
    return (struct m3){{v3_load(from[0]), v3_load(from[1]), v3_load(from[2])}};
}

static inline void m3_store(double to[3][3], struct m3 m)
{
    for (int row = 0; row < 3; row++)
        v3_store(to[row], m.rows[row]);
}

static inline struct m3 m3_diagonal(struct v3 v)
{
    return (struct m3){{{v.x, 0, 0}, {0, v.y, 0}, {0, 0, v.z}}};
}

static inline struct m3 m3_scale(struct m3 m, double factor)
{
    return (struct m3){
        {v3_scale(m.rows[0], factor), v3_scale(m.rows[1], factor), v3_scale(m.rows[2], factor)}};
}

static inline double m3_longest_row(struct m3 m)
{
    return fmax(fmax(v3_length(m.rows[0]), v3_length(m.rows[1])), v3_length(m.rows[2]));
}

static inline struct m3 m3_transpose(struct m3 m)
{
    const struct v3 *r = m.rows;
    return (struct m3){
        {{r[0].x, r[1].x, r[2].x}, {r[0].y, r[1].y, r[2].y}, {r[0].z, r[1].z, r[2].z}}};
}

static inline struct v3 m3_apply(struct m3 m, struct v3 v)
{
    return (struct v3){v3_dot(m.rows[0], v), v3_dot(m.rows[1], v), v3_dot(m.rows[2], v)};
}

static inline struct m3 m3_multiply(struct m3 a, struct m3 b)
{
    struct m3 columns = m3_transpose(b);
    for (int row = 0; row < 3; row++)
        a.rows[row] = m3_apply(columns, a.rows[row]);
    return a;
}

/* The root mean square of its stretches along its three principal axes. */
static inline double m3_size(struct m3 m)
{
    const struct v3 *r = m.rows;
    return sqrt((v3_dot(r[0], r[0]) + v3_dot(r[1], r[1]) + v3_dot(r[2], r[2])) / 3);
}

/* For `size` pixels across the field of view. */
static inline double focal_from_fov(double fov, double size)
{
    return size / (2 * tan(fov / 2));
}

static inline double fov_from_focal(double focal, double size)
{
    return 2 * atan(size / (2 * focal));
}

/* Not finite for a singular matrix. */
struct m3 m3_inverse(struct m3 m);
/* With its longest row made a unit vector, which keeps it within the range of floats. */
struct m3 m3_normalised(struct m3 m);
/* What `m` does to a normal, but for its length. */
struct m3 m3_for_normals(struct m3 m);
/* The right-handed turn about a unit axis by the angle with this cosine and sine. */
struct m3 m3_turn(struct v3 axis, double cosine, double sine);
/* The rotation of a quaternion (w, x, y, z) of any length. */
struct m3 m3_from_quaternion(const double q[4]);
/* The shortest rotation that takes the unit vector `up` to +Y; for -Y, a half turn about X. */
struct m3 m3_upright(struct v3 up);
/* In the upright frame: azimuth 0 is +Z, and a quarter turn is +X. */
struct v3 v3_from_angles(double azimuth, double elevation);
/* One of `count` directions that are spread evenly, none of them straight up or down. */
struct v3 v3_on_sphere(unsigned index, unsigned count);

/* A pose is a camera-to-world matrix of three rows of four: its columns are the camera's axes and
 * its position. Its axes come as the rows of an m3. */
extern const double pose_identity[12];
struct m3 pose_axes(const double pose[12]);
struct v3 pose_position(const double pose[12]);
void pose_store(double pose[12], struct m3 axes, struct v3 position);
/* Whether a 4x4 matrix ends in 0, 0, 0, 1; one written by columns does not. */
bool pose_has_last_row(const double matrix[16]);

/* Whether the rows are perpendicular and of one length, as far as a few written digits allow. */
bool axes_are_square(struct m3 axes);
/* Makes the rows perpendicular unit vectors, turning the last one least. False if they are flat. */
bool axes_straighten(struct m3 *axes);
/* From right, up, back to right, down, forward. */
struct m3 axes_from_opengl(struct m3 axes);
