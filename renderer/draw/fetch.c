#include "renderer/draw/fetch.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"

struct fetch {
    struct gpu_job *job;
    const struct gpu_buffer *from, *slab;
    uint8_t *to;
};

static bool fetch_range(const struct fetch *fetch, uint64_t start, uint64_t end, struct error *err)
{
    for (uint64_t size; start < end; start += size) {
        size = min_u64(end - start, FETCH_SLAB_BYTES);
        gpu_copy(fetch->job->commands, fetch->from, start, fetch->slab, 0, size);
        if (!job_submit(fetch->job, err))
            return false;
        memcpy(fetch->to + start, fetch->slab->mapped, size);
    }
    return true;
}

static bool fetch_filled(const struct fetch *fetch, const struct encoder *encoder,
                         struct encoder_sizes sizes, struct error *err)
{
    uint64_t tail = sizes.readback - sizes.tail, head = min_u64(FETCH_SLAB_BYTES, tail);
    if (!fetch_range(fetch, 0, head, err))
        return false;
    uint64_t end = encoder->filled ? min_u64(encoder->filled(fetch->to), tail) : tail;
    return fetch_range(fetch, head, end, err) && fetch_range(fetch, tail, sizes.readback, err);
}

bool fetch_image(struct gpu_job *job, const struct encoding *encoding,
                 const struct gpu_buffer *slab, struct image *image, struct error *err)
{
    const struct encoder *encoder = encoder_of(encoding->image.kind);
    struct encoder_sizes sizes = encoder->sizes(&encoding->image);
    /* The part that is not filled is never touched, and so takes no memory. */
    struct bytes whole = {0};
    if (!bytes_reserve_large(&whole, sizes.readback, err))
        return false;
    struct fetch fetch = {job, encoding->readback, slab, whole.data};
    struct encoding on_host = *encoding;
    on_host.readback = &(struct gpu_buffer){.size = sizes.readback, .mapped = fetch.to};
    struct bytes data;
    job_begin(job);
    job_set_phase(job, PHASE_ENCODE);
    if (!fetch_filled(&fetch, encoder, sizes, err) || !encoder->collect(&on_host, &data, err)) {
        free(fetch.to);
        return false;
    }
    *image = encoding->image;
    image->data = data;
    image->loan = (struct loan){.end = free, .handle = fetch.to};
    return true;
}
