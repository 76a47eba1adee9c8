/* Decodes a scene on all cores, a batch at a time, in buffers that stay in each core's cache. */
#pragma once

#include "renderer/base/source.h"
#include "renderer/scene/splat.h"

enum { BATCH_SPLATS = 1024 };
/* What is yet to be written of a file is at least a disk block, and half of it is in one batch. */
enum { HOLE_SIZE = 2048 };

#define TRAINER_BLUR_VARIANCE 0.3F /* px^2 */

struct batch {
    uint32_t first; /* a multiple of BATCH_SPLATS */
    uint32_t count;
    struct splat *splats;
    struct bytes input, staging; /* the decoder's to use; they outlive the batch */
};

typedef bool batch_decoder(const void *context, struct batch *batch, struct error *err);

/* A header with the values that hold unless the file says otherwise. */
struct splat_header splat_header_default(const char *format, double up_y);
/* Refuses an empty scene and one past SPLAT_LIMIT. */
bool splat_header_set_count(struct splat_header *header, uint64_t count, struct error *err);
/* From the degree that is stored. One that is too high to be drawn whole gets a notice. */
void splat_header_set_degree(struct splat_header *header, unsigned stored);

/* Begins the sink and gives it every batch. Surfels are made flat, and given their third axis as a
 * normal unless they have one. */
bool batches_emit(const struct splat_header *header, batch_decoder *decode, const void *context,
                  const struct splat_sink *sink, struct error *err);
/* Calls `inspect` for every batch, with no splats to fill. */
bool batches_scan(uint32_t count, batch_decoder *inspect, const void *context, struct error *err);

/* For a batch whose `input` holds its rows, of a file of `total`. Downloaders and some writers give
 * a file its full size first, and what they have yet to write reads as zeros. */
bool batch_check_written(const struct batch *batch, const struct source *source, uint64_t total,
                         struct error *err);

static inline bool unwritten(struct error *err)
{
    return unreadable(err,
                      "the file is incomplete: some of its rows are still zeros; " COPY_ADVICE);
}

void batch_free(struct batch *batch);
