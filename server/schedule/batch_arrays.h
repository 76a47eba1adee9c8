/* Which arrays a batch has, worked out before anything is drawn. */
#pragma once

#include "renderer/image/npy.h"
#include "renderer/plan/sequence.h"

enum { NO_MODE = -1, BATCH_ARRAY_LIMIT = MODE_LIMIT + 2 };

struct batch_array {
    const char *name;
    int mode;               /* or NO_MODE */
    int splatting;          /* equal for arrays that can share one; 0 for none */
    struct npy_shape shape; /* of one frame */
    struct bytes kept;      /* all its numbers, if they were made before its turn */
};

/* In the file's order, in which those that can share a splatting follow the largest of them. Last
 * come an npz's `pose` and `intrinsics`, already filled in. */
struct batch_arrays {
    size_t count;
    struct batch_array items[BATCH_ARRAY_LIMIT];
};

/* Refuses frames that cannot be drawn, or differ in shape. `arrays` starts as zeros. */
bool batch_arrays_plan(const struct sequence *sequence, struct batch_arrays *arrays,
                       struct error *err);
void batch_arrays_free(struct batch_arrays *arrays);
