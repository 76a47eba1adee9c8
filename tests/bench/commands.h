/* Rows that run the command line. Their times include its start-up. */
#pragma once

#include "tests/bench/scenarios.h"

scenario command_frame, command_sweep, command_flight, command_data_set, command_eval,
    command_compare, command_info;

/* One request of a row, through relightd render and into a pipe. */
bool command_time_shot(const struct subject *subject, const struct shot *shot, double *ms,
                       struct error *err);
