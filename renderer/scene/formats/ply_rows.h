/* The rows of one PLY element, in any encoding, a batch at a time. */
#pragma once

#include "renderer/scene/formats/batch.h"
#include "renderer/scene/formats/ply_header.h"

struct ply_rows {
    const struct source *source;
    const struct ply_element *element;
    enum ply_encoding encoding;
    bool native;       /* stored as this machine's floats, and so used in place */
    uint64_t *offsets; /* of each batch, then of the end */
    double *shifts;    /* subtracted from each column before narrowing, unless `native` */
};

/* Finds the rows and checks that the file holds them all. The element's count must be within
 * SPLAT_LIMIT. Close `rows` whatever the result. */
bool ply_rows_open(struct ply_rows *rows, const struct source *source,
                   const struct ply_header *header, const struct ply_element *element,
                   struct error *err);
void ply_rows_close(struct ply_rows *rows);

/* Returns the batch's rows, a float for each property, in the batch's buffers; or NULL. */
const float *ply_rows_read(const struct ply_rows *rows, struct batch *batch, struct error *err);
