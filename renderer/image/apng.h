/* Builds an animated PNG, frame by frame, from PNG files that image_encode has made. Their
 * compressed data is reused as it is. */
#pragma once

#include "renderer/image/encode.h"

#define APNG_SIZE_LIMIT ((size_t)1 << 30)

enum { APNG_FRAMES_PER_SECOND = 30 };

/* Set the first two members and zero the rest. */
struct apng {
    uint32_t frame_count;
    const char *query; /* of the whole sweep, or NULL; the frames' own are left out */
    uint32_t frames_added;
    uint32_t sequence;
    struct bytes file;
};

/* Frames come in order. One whose size or channels differ from the first's is ERROR_INVALID; one
 * that would take the file past APNG_SIZE_LIMIT is ERROR_TOO_LARGE. */
bool apng_add(struct apng *apng, const struct image_file *frame, struct error *err);

/* Hands the file over once all frames are in. */
bool apng_finish(struct apng *apng, struct image_file *file, struct error *err);

/* Safe at any point, also after apng_finish. */
void apng_free(struct apng *apng);
