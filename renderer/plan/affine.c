#include "renderer/plan/affine.h"

/* The iteration converges well within this, for any matrix that is accepted. */
enum { POLAR_STEPS = 10 };

static struct m3 linear_part(const double matrix[12])
{
    return m3_transpose(pose_axes(matrix));
}

bool affine_mirrors(const double matrix[12])
{
    struct m3 m = linear_part(matrix);
    return v3_dot(m.rows[0], v3_cross(m.rows[1], m.rows[2])) < 0;
}

static struct m3 weighted_sum(struct m3 a, double a_weight, struct m3 b, double b_weight)
{
    for (int row = 0; row < 3; row++)
        a.rows[row] = v3_add(v3_scale(a.rows[row], a_weight), v3_scale(b.rows[row], b_weight));
    return a;
}

/* The Q of the polar decomposition Q S, where S is a stretch along three perpendicular axes. */
static struct m3 nearest_orthogonal(struct m3 m)
{
    for (int step = 0; step < POLAR_STEPS; step++) {
        struct m3 inverse = m3_inverse(m);
        double balance = sqrt(m3_size(inverse) / m3_size(m));
        m = weighted_sum(m, balance / 2, m3_transpose(inverse), 1 / balance / 2);
    }
    return m;
}

/* The axis of the rotation from one to the other, with its angle as its length. */
static struct v3 turn_between(struct m3 from, struct m3 to)
{
    struct m3 turn = m3_multiply(to, m3_transpose(from));
    const struct v3 *r = turn.rows;
    double cosine = (r[0].x + r[1].y + r[2].z - 1) / 2;
    struct v3 axis = {(r[2].y - r[1].z) / 2, (r[0].z - r[2].x) / 2, (r[1].x - r[0].y) / 2};
    double angle = atan2(v3_length(axis), cosine);
    if (cosine < 0) {
        /* Near a half turn that axis vanishes, but every row of this lies along it. */
        struct m3 outer = weighted_sum(weighted_sum(turn, 0.5, m3_transpose(turn), 0.5), 1,
                                       m3_diagonal((struct v3){1, 1, 1}), -cosine);
        struct v3 longest = outer.rows[0];
        for (int row = 1; row < 3; row++)
            longest = v3_length(outer.rows[row]) > v3_length(longest) ? outer.rows[row] : longest;
        axis = v3_scale(longest, v3_dot(longest, axis) < 0 ? -1 : 1);
    }
    return v3_has_direction(axis) ? v3_scale(v3_unit(axis), angle) : (struct v3){0};
}

static struct m3 blend_linear_parts(const struct curve_place *place,
                                    const double *const matrices[CURVE_POINTS])
{
    struct m3 rotations[CURVE_POINTS], stretches[CURVE_POINTS];
    struct v3 turns[CURVE_POINTS] = {0};
    for (int i = 0; i < CURVE_POINTS; i++) {
        rotations[i] = nearest_orthogonal(linear_part(matrices[i]));
        stretches[i] = m3_multiply(m3_transpose(rotations[i]), linear_part(matrices[i]));
        if (i > 0)
            turns[i] = v3_add(turns[i - 1], turn_between(rotations[i - 1], rotations[i]));
    }
    struct m3 rotation = rotations[CURVE_FROM];
    struct v3 turn = v3_sub(curve_point(place, turns), turns[CURVE_FROM]);
    double angle = v3_length(turn);
    if (v3_has_direction(turn))
        rotation = m3_multiply(m3_turn(v3_unit(turn), cos(angle), sin(angle)), rotation);
    /* One weight for all its numbers keeps a stretch from going flat. */
    return m3_multiply(rotation, weighted_sum(stretches[CURVE_FROM], 1 - place->share,
                                              stretches[CURVE_TO], place->share));
}

void affine_between(const struct curve_place *place, const double *const matrices[CURVE_POINTS],
                    double result[12])
{
    bool keeps_shape = true;
    for (int n = 0; n < 12; n++) {
        double values[CURVE_POINTS];
        for (int i = 0; i < CURVE_POINTS; i++)
            values[i] = matrices[i][n];
        result[n] = curve_number(place, values);
        keeps_shape = keeps_shape && (n % 4 == 3 || values[CURVE_FROM] == values[CURVE_TO]);
    }
    /* One that rests keeps its very numbers, and so the light that was prepared for it. */
    if (!keeps_shape)
        pose_store(result, m3_transpose(blend_linear_parts(place, matrices)),
                   pose_position(result));
}
