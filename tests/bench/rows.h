/* The benchmark's table. */
#pragma once

#include <stdio.h>

#include "tests/bench/subject.h"

/* Rows are for the ellipsoid, which every run has, or for each scene that is given. */
enum row_group { GROUP_ELLIPSOID, GROUP_SCENE };

void rows_describe(FILE *out);
bool rows_any_wanted(const struct bench *bench, enum row_group group);

/* Starts the subject's daemon, prints its wanted rows, and stops it. A row that fails says why,
 * and the rest still run. */
bool rows_run(struct subject *subject, enum row_group group);
