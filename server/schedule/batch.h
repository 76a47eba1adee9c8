/* An .npz, or an .npy of many frames, made a piece at a time so that its length does not matter. */
#pragma once

#include "server/schedule/produce.h"

struct batch;

/* Whether its one file is a batch, and not for produce_file(). */
bool batch_suits(const struct frame_request *request);

/* Checks every frame, and draws none. With `is_stacked`, each array has a leading axis for them.
 * What the production points to must outlive the batch. */
struct batch *batch_create(const struct production *production, bool is_stacked, struct error *err);
void batch_destroy(struct batch *batch);

/* Of the whole file. */
uint64_t batch_size(const struct batch *batch);

/* Gives the next bytes, which stay the batch's and last until the next call; none, at the end. The
 * report is of this piece alone. */
bool batch_next(struct batch *batch, struct image_file *piece, struct production_report *report,
                struct error *err);
