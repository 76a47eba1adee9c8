#include "renderer/scene/formats/batch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/base/source.h"
#include "renderer/scene/formats/decode.h"

struct run {
    uint32_t count;
    batch_decoder *decode;
    const void *context;
    const struct splat_header *header;
    const struct splat_sink *sink; /* NULL in a scan */
    struct batch batches[PARALLEL_WORKER_LIMIT];
};

struct splat_header splat_header_default(const char *format, double up_y)
{
    return (struct splat_header){
        .format = format, .up = {0, up_y, 0}, .antialias_variance = TRAINER_BLUR_VARIANCE};
}

bool splat_header_set_count(struct splat_header *header, uint64_t count, struct error *err)
{
    if (count == 0)
        return unreadable(err, "the file holds no splats");
    if (count > SPLAT_LIMIT)
        return unreadable(err, "the file declares %" PRIu64 " splats, and the limit is %d million",
                          count, SPLAT_LIMIT / 1000000);
    header->count = (uint32_t)count;
    return true;
}

void splat_header_set_degree(struct splat_header *header, unsigned stored)
{
    header->sh_degree = drawn_degree(stored);
    if (stored > SH_DEGREE_LIMIT)
        header->notices |= notice_bit(NOTICE_FOURTH_BAND);
}

bool batch_check_written(const struct batch *batch, const struct source *source, uint64_t total,
                         struct error *err)
{
    if (source->is_whole)
        return true;
    size_t row_size = batch->input.size / batch->count, zeros = 0;
    const uint8_t *row = batch->input.data;
    for (uint32_t i = 0; i < batch->count && zeros < HOLE_SIZE; i++, row += row_size)
        zeros = row[0] == 0 && memcmp(row, row + 1, row_size - 1) == 0 ? zeros + row_size : 0;
    bool is_last = batch->first + batch->count == total;
    return (zeros < HOLE_SIZE && !(is_last && zeros > 0)) || unwritten(err);
}

void batch_free(struct batch *batch)
{
    free(batch->splats);
    bytes_free(&batch->input);
    bytes_free(&batch->staging);
}

static void emit(const struct run *run, struct batch *batch)
{
    for (uint32_t i = 0; run->header->surfels && i < batch->count; i++) {
        struct splat *splat = &batch->splats[i];
        splat->scale[2] = 0;
        if (!run->header->has_normals)
            splat_axis(splat, 2, splat->normal);
    }
    run->sink->put(run->sink->context, batch->first, batch->splats, batch->count);
}

static bool run_batch(void *context, size_t index, unsigned worker, struct error *err)
{
    struct run *run = context;
    struct batch *batch = &run->batches[worker];
    if (run->sink && !batch->splats) {
        batch->splats = calloc(min_u64(run->count, BATCH_SPLATS), sizeof *batch->splats);
        if (!batch->splats)
            return error_out_of_memory(err);
    }
    /* Workers' entries share cache lines, so the decoder works on a copy. */
    struct batch own = *batch;
    own.first = (uint32_t)index * BATCH_SPLATS;
    own.count = (uint32_t)min_u64(run->count - own.first, BATCH_SPLATS);
    bool decoded = run->decode(run->context, &own, err);
    if (decoded && run->sink)
        emit(run, &own);
    *batch = own;
    return decoded;
}

static bool run_all(struct run *run, struct error *err)
{
    bool done = parallel_for(divide_up(run->count, BATCH_SPLATS), run_batch, run, err);
    for (size_t i = 0; i < COUNT_OF(run->batches); i++)
        batch_free(&run->batches[i]);
    return done;
}

bool batches_emit(const struct splat_header *header, batch_decoder *decode, const void *context,
                  const struct splat_sink *sink, struct error *err)
{
    struct splat_header told = *header;
    told.has_normals |= told.surfels;
    struct run run = {.count = header->count,
                      .decode = decode,
                      .context = context,
                      .header = header,
                      .sink = sink};
    return sink->begin(sink->context, &told, err) && run_all(&run, err);
}

bool batches_scan(uint32_t count, batch_decoder *inspect, const void *context, struct error *err)
{
    struct run run = {.count = count, .decode = inspect, .context = context};
    return run_all(&run, err);
}
