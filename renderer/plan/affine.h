/* Affine maps, as three rows of four, on their way from one key to the next. */
#pragma once

#include "renderer/plan/curve.h"

bool affine_mirrors(const double matrix[12]);

/* Blends rotation, stretch and place apart, so that a rigid map stays rigid. It turns the shorter
 * way. None may be singular, and all must mirror or none. */
void affine_between(const struct curve_place *place, const double *const matrices[CURVE_POINTS],
                    double result[12]);
