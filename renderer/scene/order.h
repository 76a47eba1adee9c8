/* Which splats share a chunk. The result does not depend on the number of threads. */
#pragma once

#include "renderer/scene/records.h"

/* Fills up the last chunk of each region. */
#define ORDER_FILLING UINT32_MAX

enum { ORDER_BYTES_A_SPLAT = 8 }; /* at most, while the order is made */

struct order {
    uint32_t chunk_count;
    uint32_t *indices; /* CHUNK_SPLATS record indices for each chunk; none of a dropped one */
};

/* At least one record must be kept. */
bool order_create(const struct records *records, struct order *order, struct error *err);
void order_destroy(struct order *order);
