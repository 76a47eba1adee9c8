/* A request's frames, each in several modes, as the images of single requests for an .npy. */
#pragma once

#include "server/schedule/production.h"

struct layer_order {
    unsigned count;
    int modes[MODE_LIMIT];
    /* Is given a frame's images, one for each mode. Several calls run at once, in any order. */
    bool (*take)(void *context, int frame, const struct image *images, struct error *err);
    void *context;
};

/* Adds to the report. */
bool produce_layers(const struct production *production, const struct layer_order *order,
                    struct production_report *report, struct error *err);
