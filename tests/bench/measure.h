/* The ways in which one kind of request is timed. */
#pragma once

#include "tests/bench/subject.h"

/* One request at a time. With `passes`, the tally gets each pass's GPU time too. */
bool measure_latency(const struct subject *subject, const struct shot *shot, bool passes,
                     struct tally *tally, struct error *err);

struct throughput {
    double frames_per_second;
    double daemon_cores;
};

/* All of the benchmark's clients at once, each asking again as soon as it has its reply. */
bool measure_throughput(const struct subject *subject, const struct shot *shot,
                        struct throughput *result, struct error *err);

struct baseline {
    double ms;
    size_t size, our_size;
};

/* libpng at its defaults, on the pixels of one of the daemon's PNGs. */
bool measure_libpng(const struct subject *subject, const struct shot *shot, struct baseline *result,
                    struct error *err);
