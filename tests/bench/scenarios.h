/* Rows that are more than one kind of request. Each prints the rest of its line. */
#pragma once

#include "tests/bench/subject.h"

typedef bool scenario(struct subject *subject, struct error *err);

scenario scenario_start, scenario_idle, scenario_map, scenario_command, scenario_sweep,
    scenario_sharing;

/* Writes the map that scenario_map loads. Call it before the daemon starts. */
bool scenario_write_map(const struct bench *bench, struct error *err);
