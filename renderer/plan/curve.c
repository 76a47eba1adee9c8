#include "renderer/plan/curve.h"

/* With slopes within this many times the secant's, a cubic is monotone (Fritsch and Carlson). */
#define SLOPE_LIMIT 3
#define ANGLE_ROUNDING 1e-3

struct curve_place curve_place_of(const double *spans, size_t count, size_t piece, double share)
{
    bool has_before = piece > 0, has_after = piece + 1 < count;
    return (struct curve_place){
        .points = {piece - has_before, piece, piece + 1, piece + 1 + has_after},
        .spans = {has_before ? spans[piece - 1] : 0, spans[piece],
                  has_after ? spans[piece + 1] : 0},
        .share = share};
}

/* At one end of a piece, in units of its span. Each step is the change over a piece. */
static struct v3 slope(struct v3 step, double span, struct v3 other_step, double other_span,
                       bool rests_at_peaks)
{
    if (other_span == 0)
        return step;
    struct v3 other = v3_scale(other_step, span / other_span);
    if (rests_at_peaks && v3_dot(step, other) <= 0)
        return (struct v3){0};
    struct v3 mean = v3_add(step, v3_scale(v3_sub(other, step), span / (span + other_span)));
    double limit = SLOPE_LIMIT * fmin(v3_length(step), v3_length(other));
    return v3_length(mean) > limit ? v3_scale(mean, limit / v3_length(mean)) : mean;
}

static struct v3 hermite(const struct curve_place *place, const struct v3 points[CURVE_POINTS],
                         bool rests_at_peaks)
{
    const double *spans = place->spans;
    struct v3 step = v3_sub(points[CURVE_TO], points[CURVE_FROM]);
    struct v3 leaving = slope(step, spans[1], v3_sub(points[CURVE_FROM], points[CURVE_BEFORE]),
                              spans[0], rests_at_peaks);
    struct v3 arriving = slope(step, spans[1], v3_sub(points[CURVE_AFTER], points[CURVE_TO]),
                               spans[2], rests_at_peaks);
    double t = place->share, rest = 1 - t;
    struct v3 bend = v3_sub(v3_scale(leaving, t * rest * rest), v3_scale(arriving, t * t * rest));
    return v3_add(points[CURVE_FROM], v3_add(v3_scale(step, t * t * (3 - 2 * t)), bend));
}

double curve_number(const struct curve_place *place, const double values[CURVE_POINTS])
{
    struct v3 points[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++)
        points[i] = (struct v3){.x = values[i]};
    double from = values[CURVE_FROM], to = values[CURVE_TO];
    return fmin(fmax(hermite(place, points, true).x, fmin(from, to)), fmax(from, to));
}

struct v3 curve_point(const struct curve_place *place, const struct v3 points[CURVE_POINTS])
{
    return hermite(place, points, false);
}

double curve_turn(double from, double to)
{
    double turn = to - from;
    bool is_as_written =
        fabs(turn) < M_PI + ANGLE_ROUNDING || fabs(turn) > 2 * M_PI - ANGLE_ROUNDING;
    return is_as_written ? turn : remainder(turn, 2 * M_PI);
}
