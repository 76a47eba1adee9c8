/* From a validated request to the bytes of a file. HTTP and the command line both come through
 * here, which is why they give the same bytes. */
#pragma once

#include "renderer/base/progress.h"
#include "renderer/image/encode.h"
#include "renderer/plan/sequence.h"
#include "renderer/renderer.h"
#include "server/schedule/object_scenes.h"

enum { ANIMATION_FRAME_LIMIT = 3600, ARRAY_FRAME_LIMIT = 100000 };

struct ticket;

struct production {
    struct renderer *renderer;
    const struct sequence *sequence;
    unsigned mode_count; /* unless 0, a frame gives an .npy of each of these modes */
    int modes[MODE_LIMIT];
    struct gpu_scene *scene;
    const struct object_scenes *objects;
    const struct gpu_env *env; /* NULL without `env` */
    bool time_passes;
    struct progress *progress; /* counts a sweep's frames, unless NULL */
    struct ticket *ticket;     /* the place in the daemon's queue; NULL waits for nobody */
};

/* Milliseconds, summed over a sweep's frames. The passes are those of the last frame. */
struct production_report {
    double queue;
    double host_encode;
    struct job_timing gpu;
    const char *notice; /* static text for the user, or NULL */
};

void production_report_add(struct production_report *sum, const struct production_report *frame);

/* Refuses a sweep that cannot be one file, before anything is loaded for it. */
bool produce_file_check(const struct frame_request *request, struct error *err);

/* One image, or an animated PNG of a whole sweep. The caller frees `file`. */
bool produce_file(const struct production *production, struct image_file *file,
                  struct production_report *report, struct error *err);

/* Called for one frame at a time, in order, on any thread, with its file or one for each of
 * `modes`. They are freed afterwards. */
typedef bool frame_sink(void *context, int index, const struct image_file *file, struct error *err);

/* Each frame of the request as a file of its own. Later frames are drawn and encoded while the
 * sink runs. */
bool produce_frames(const struct production *production, frame_sink *sink, void *context,
                    struct production_report *report, struct error *err);
