/* A validated request with all that it is drawn from, and the drawing of one of its frames. */
#pragma once

#include "renderer/base/progress.h"
#include "renderer/plan/sequence.h"
#include "renderer/renderer.h"
#include "server/schedule/object_scenes.h"

struct ticket;

struct production {
    struct renderer *renderer;
    const struct sequence *sequence;
    struct gpu_scene *scene;
    const struct object_scenes *objects;
    const struct gpu_env *env; /* NULL without `env` */
    bool time_passes;
    struct progress *progress; /* counts frames, or a batch's bytes; may be NULL */
    struct ticket *ticket;     /* the place in the daemon's queue; NULL waits for nobody */
};

/* Milliseconds, summed over a sweep's frames. The passes are those of the last frame. */
struct production_report {
    double queue;
    double host_encode;
    struct job_timing gpu;
};

void production_report_add(struct production_report *sum, const struct production_report *frame);

/* One frame, in one mode or several. */
struct frame_order {
    const struct frame *frames; /* one for each mode */
    unsigned count;
    enum layer_reuse view_reuse;
    /* The host's work on the images, which are freed afterwards. */
    bool (*encode)(void *context, struct image *images, struct error *err);
    void *context;
};

/* Draws and encodes it, each in its turn, and fills in the report. */
bool production_run(const struct production *production, const struct frame_order *order,
                    struct production_report *report, struct error *err);

/* How many frames, each of so many images, to have in hand at once. 0 on failure. */
size_t production_depth(const struct production *production, unsigned images, struct error *err);
