/* Rows that are more than one kind of request. Each prints the rest of its line. */
#pragma once

#include "tests/bench/subject.h"

typedef bool scenario(struct subject *subject, struct error *err);

scenario scenario_start, scenario_prepare, scenario_idle, scenario_map, scenario_sharing,
    scenario_overdraw, scenario_data_set, scenario_mixed, scenario_pause, scenario_listing;

/* One splat of a .splat file. */
struct splat_row {
    float centre[3], scale[3];
    uint8_t color[4], rotation[4];
};

/* These write what the scenarios of their names load. Call them before the daemon starts. */
bool scenario_write_map(const struct bench *bench, struct error *err);
bool scenario_write_overdraw(const struct bench *bench, struct error *err);
