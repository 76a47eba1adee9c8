/* The GPU's part in making a file: from pixels to what the host is given. */
#pragma once

#include "renderer/gpu/job.h"
#include "renderer/image/image.h"

/* In bytes. With no `pixels`, they are written straight to the read-back buffer. */
struct encoder_sizes {
    uint64_t pixels, scratch; /* device memory */
    uint64_t readback;        /* host memory */
    uint64_t headroom;        /* of that, before the data, for its file's header */
    uint64_t tail;            /* of that, at its end, which `collect` always reads */
};

/* The buffers may start in any state. */
struct encoding {
    struct image image; /* but for its data */
    const struct gpu_buffer *pixels, *scratch, *readback;
};

struct encoder {
    enum image_kind pixel_kind; /* that it takes */
    struct encoder_sizes (*sizes)(const struct image *image);
    /* NULL if the pixels are all that the host needs. */
    bool (*record)(struct gpu_job *job, const struct encoding *encoding, struct error *err);
    /* From the start of the read-back buffer, how much of it `collect` reads. NULL for all. */
    uint64_t (*filled)(const void *start);
    /* Once the job has run, finds the image's data in the read-back buffer, and leaves it there. */
    bool (*collect)(const struct encoding *encoding, struct bytes *data, struct error *err);
};

/* The one that gives images of that kind. */
const struct encoder *encoder_of(enum image_kind kind);
