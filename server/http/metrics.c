#include "server/http/metrics.h"

#include <math.h>

const char *const timing_names[TIMING_COUNT] = {"load",  "queue",  "splat",
                                                "shade", "encode", "total"};

const double metrics_bucket_ms[METRICS_BUCKET_COUNT] = {
    0.1, 0.25, 0.5, 1, 2.5, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 10000, INFINITY};

void metrics_observe(struct metrics *metrics, const double timing_ms[TIMING_COUNT])
{
    for (int stage = 0; stage < TIMING_COUNT; stage++) {
        int bucket = 0;
        while (timing_ms[stage] > metrics_bucket_ms[bucket])
            bucket++;
        metrics->stages[stage].buckets[bucket]++;
        metrics->stages[stage].microseconds += (uint64_t)llround(timing_ms[stage] * 1e3);
    }
}
