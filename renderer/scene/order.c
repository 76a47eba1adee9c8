#include "renderer/scene/order.h"

#include <stdlib.h>

#include "renderer/base/bytes.h"
#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/scene/kd.h"
#include "renderer/scene/pages.h"
#include "renderer/scene/regions.h"

enum { BLOCK_RECORDS = 65536, PREFETCH_AHEAD = 16 };

struct span {
    uint32_t first, count;
};

/* A counting sort by region, in blocks of the file, and then a k-d order within each region. */
struct ordering {
    const struct records *records;
    struct order *order;
    struct region_tree *tree;
    uint32_t block_count, region_count;
    uint16_t *region_of;
    uint32_t *cursors;  /* [block][region]: first how many, then where they go */
    struct span *spans; /* of each region in the order */
    struct bytes points[PARALLEL_WORKER_LIMIT];
};

static struct span block_span(const struct ordering *job, size_t block)
{
    uint32_t first = (uint32_t)block * BLOCK_RECORDS;
    return (struct span){first, (uint32_t)min_u64(BLOCK_RECORDS, job->records->count - first)};
}

static bool count_block(void *context, size_t block, unsigned worker, struct error *err)
{
    (void)worker, (void)err;
    struct ordering *job = context;
    struct span span = block_span(job, block);
    uint16_t *regions = job->region_of + span.first;
    uint32_t *counts = job->cursors + block * job->region_count;
    regions_find(job->tree, job->records, span.first, span.count, regions);
    for (uint32_t i = 0; i < span.count; i++)
        if (regions[i] != REGION_NONE)
            counts[regions[i]]++;
    return true;
}

static size_t order_size(const struct order *order)
{
    return (size_t)order->chunk_count * CHUNK_SPLATS * sizeof *order->indices;
}

/* Each region starts a new chunk: one that lay in two regions could span the scene. */
static bool place_regions(struct ordering *job, struct error *err)
{
    uint32_t next = 0;
    for (uint32_t region = 0; region < job->region_count; region++) {
        uint32_t first = next;
        for (size_t block = 0; block < job->block_count; block++) {
            uint32_t *cursor = &job->cursors[block * job->region_count + region];
            uint32_t count = *cursor;
            *cursor = next;
            next += count;
        }
        job->spans[region] = (struct span){first, next - first};
        next = (uint32_t)round_up(next, CHUNK_SPLATS);
    }
    job->order->chunk_count = next / CHUNK_SPLATS;
    job->order->indices = pages_create(order_size(job->order), err);
    return job->order->indices != NULL;
}

static bool scatter_block(void *context, size_t block, unsigned worker, struct error *err)
{
    (void)worker, (void)err;
    struct ordering *job = context;
    struct span span = block_span(job, block);
    uint32_t *cursors = job->cursors + block * job->region_count;
    for (uint32_t i = span.first; i < span.first + span.count; i++)
        if (job->region_of[i] != REGION_NONE)
            job->order->indices[cursors[job->region_of[i]]++] = i;
    return true;
}

static bool order_region(void *context, size_t region, unsigned worker, struct error *err)
{
    struct ordering *job = context;
    struct span span = job->spans[region];
    uint32_t *indices = job->order->indices + span.first;
    if (!bytes_reserve(&job->points[worker], span.count * sizeof(struct point), err))
        return false;
    struct point *points = (void *)job->points[worker].data;
    for (uint32_t i = 0; i < span.count; i++) {
        if (i + PREFETCH_AHEAD < span.count)
            __builtin_prefetch(record_at(job->records, indices[i + PREFETCH_AHEAD]));
        record_position(record_at(job->records, indices[i]), points[i].at);
        points[i].index = indices[i];
    }
    points_order(points, span.count, indices);
    for (uint32_t i = span.count; i % CHUNK_SPLATS != 0; i++)
        indices[i] = ORDER_FILLING;
    return true;
}

static bool run(struct ordering *job, struct error *err)
{
    job->region_count = region_count(job->tree);
    job->cursors = calloc((size_t)job->block_count * job->region_count, sizeof *job->cursors);
    job->spans = calloc(job->region_count, sizeof *job->spans);
    if (!job->cursors || !job->spans)
        return error_out_of_memory(err);
    return parallel_for(job->block_count, count_block, job, err) && place_regions(job, err) &&
           parallel_for(job->block_count, scatter_block, job, err) &&
           parallel_for(job->region_count, order_region, job, err);
}

bool order_create(const struct records *records, struct order *order, struct error *err)
{
    size_t regions_size = records->count * sizeof(uint16_t);
    struct ordering job = {.records = records,
                           .order = order,
                           .tree = region_tree_create(records, err),
                           .block_count = (uint32_t)divide_up(records->count, BLOCK_RECORDS),
                           .region_of = pages_create(regions_size, err)};
    bool ok = job.tree && job.region_of && run(&job, err);
    for (size_t worker = 0; worker < PARALLEL_WORKER_LIMIT; worker++)
        bytes_free(&job.points[worker]);
    free(job.spans);
    free(job.cursors);
    pages_destroy(job.region_of, regions_size);
    region_tree_destroy(job.tree);
    return ok;
}

void order_destroy(struct order *order)
{
    pages_destroy(order->indices, order_size(order));
    *order = (struct order){0};
}
