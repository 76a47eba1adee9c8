#include "renderer/scene/formats/batch.h"

#include <inttypes.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"
#include "renderer/scene/formats/source.h"

struct run {
    uint32_t count;
    batch_decoder *decode;
    const void *context;
    const struct splat_sink *sink;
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

static bool decode_batch(void *context, size_t index, unsigned worker, struct error *err)
{
    struct run *run = context;
    struct batch *batch = &run->batches[worker];
    if (!batch->splats)
        batch->splats = calloc(min_u64(run->count, BATCH_SPLATS), sizeof *batch->splats);
    if (!batch->splats)
        return error_out_of_memory(err);
    /* Workers' entries share cache lines, so the decoder works on a copy. */
    struct batch own = *batch;
    own.first = (uint32_t)index * BATCH_SPLATS;
    own.count = (uint32_t)min_u64(run->count - own.first, BATCH_SPLATS);
    bool decoded = run->decode(run->context, &own, err);
    *batch = own;
    if (decoded && run->sink)
        run->sink->put(run->sink->context, own.first, own.splats, own.count);
    return decoded;
}

bool batches_decode(uint32_t count, batch_decoder *decode, const void *context,
                    const struct splat_sink *sink, struct error *err)
{
    struct run run = {.count = count, .decode = decode, .context = context, .sink = sink};
    bool decoded = parallel_for(divide_up(count, BATCH_SPLATS), decode_batch, &run, err);
    for (size_t i = 0; i < COUNT_OF(run.batches); i++) {
        free(run.batches[i].splats);
        bytes_free(&run.batches[i].input);
        bytes_free(&run.batches[i].staging);
    }
    return decoded;
}
