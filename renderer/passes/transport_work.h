/* What the two halves of building a transport share. */
#pragma once

#include "renderer/passes/casters.h"

struct transport_work {
    struct build *build;
    struct transport_key key;
    const struct casting_scene *scenes;
    unsigned scene_count;
    double preferred_scale; /* in voxels to a unit, or 0 */
    struct prepared_transport *result;
    struct transport_build_args args;
    struct gpu_buffer *results; /* the counters, then `args.results` */
    struct gpu_buffer *readback;
};

/* How far a build is after each of its long passes, in percent of the time that it takes. */
enum {
    AFTER_VOXELS = 4,
    AFTER_SUMS = 10,
    AFTER_FIRST_RAYS = 55,
    AFTER_OTHER_RAYS = 96,
    AFTER_LINKS = 99,
};

#define TRANSPORT_PASS(step, bits)                                                                 \
    {                                                                                              \
        .name = "transport." #step, .spirv = &spirv_transport_##step,                              \
        .args_size = sizeof(struct transport_build_args), .variant = (bits)                        \
    }

/* Takes it with all that comes before `result` set. */
bool transport_work_open(struct transport_work *work, struct error *err);

/* `cost` is that of one item, as in struct gpu_work. */
bool transport_run(struct transport_work *work, const struct gpu_pass *pass, uint64_t count,
                   double cost, struct error *err);
/* The same for a long pass, over which the build's progress goes up to `percent`. */
bool transport_run_until(struct transport_work *work, const struct gpu_pass *pass, uint64_t count,
                         double cost, unsigned percent, struct error *err);

/* Zeroes the counters and `args.results`. */
void transport_clear_results(struct transport_work *work);
/* Runs what is recorded. Returns the counters, followed by `args.results`; NULL on failure. */
const uint32_t *transport_read_results(struct transport_work *work, struct error *err);

/* Scratch memory of zeros. */
struct gpu_buffer *transport_zeros(struct transport_work *work, uint64_t size, struct error *err);

/* The most bricks that a scene of so many splats is given. */
uint32_t transport_brick_budget(uint64_t splats);

/* The first half: fits a grid to the splats, and fills in its bricks, surfels and cells. */
bool transport_find_surface(struct transport_work *work, struct error *err);
