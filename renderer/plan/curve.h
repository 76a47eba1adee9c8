/* A smooth curve through a row of points, made of a cubic between each two. */
#pragma once

#include <stddef.h>

#include "renderer/base/geometry.h"

/* The ends of a piece, with a neighbour on each side. */
enum { CURVE_BEFORE, CURVE_FROM, CURVE_TO, CURVE_AFTER, CURVE_POINTS };

struct curve_place {
    size_t points[CURVE_POINTS];    /* at an end of the row, the end stands for its neighbour */
    double spans[CURVE_POINTS - 1]; /* between those; 0 for a missing one */
    double share;                   /* of the way along the piece */
};

/* `spans` has the length of each of `count` pieces, above 0. */
struct curve_place curve_place_of(const double *spans, size_t count, size_t piece, double share);

/* Never leaves the range between the piece's ends. */
double curve_number(const struct curve_place *place, const double values[CURVE_POINTS]);

/* Rounds a corner in any direction alike, and rests between two equal points. */
struct v3 curve_point(const struct curve_place *place, const struct v3 points[CURVE_POINTS]);

/* How far to turn: the shorter way, unless the angles are a whole turn or more apart. */
double curve_turn(double from, double to);
