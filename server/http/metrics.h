/* Counters for /metrics. All zeros is the start, and any thread may add to them. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

enum { METRICS_ROUTE_LIMIT = 24, METRICS_STATUS_LIMIT = 600, METRICS_BUCKET_COUNT = 16 };

/* The entries of the Server-Timing header. */
enum server_timing {
    TIMING_LOAD,
    TIMING_QUEUE,
    TIMING_SPLAT,
    TIMING_SHADE,
    TIMING_ENCODE,
    TIMING_TOTAL,
    TIMING_COUNT
};

extern const char *const timing_names[TIMING_COUNT];
/* Upper bounds. The last is infinite. */
extern const double metrics_bucket_ms[METRICS_BUCKET_COUNT];

struct metrics {
    atomic_uint_fast64_t requests[METRICS_ROUTE_LIMIT][METRICS_STATUS_LIMIT];
    atomic_uint_fast64_t reply_bytes;
    struct histogram {
        atomic_uint_fast64_t buckets[METRICS_BUCKET_COUNT]; /* not cumulative */
        atomic_uint_fast64_t microseconds;
    } stages[TIMING_COUNT];
};

void metrics_observe(struct metrics *metrics, const double timing_ms[TIMING_COUNT]);
