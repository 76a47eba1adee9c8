/* Named series of measurements, each sample labelled with its view. All zeros is the empty one. */
#pragma once

#include "tests/bench/client.h"

enum { VIEW_LIMIT = 8, SERIES_LIMIT = 80, SERIES_NAME_SIZE = 48 };

#define PASS_PREFIX "pass."

struct series {
    char name[SERIES_NAME_SIZE];
    struct bytes samples;
};

struct tally {
    size_t replies;
    size_t series_count;
    struct series series[SERIES_LIMIT];
};

void tally_free(struct tally *tally);

/* Adds the client's last reply: "request", "bytes", and each entry of its Server-Timing. Entries
 * of one name, such as a pass that runs several times, are summed. */
bool tally_add(struct tally *tally, const struct client *client, unsigned view, struct error *err);

/* The median of the views' medians; NaN for a name that was never seen. */
double tally_median(struct tally *tally, const char *name);
/* Over all samples together; `share` runs from 0 to 1. */
double tally_percentile(struct tally *tally, const char *name, double share);
