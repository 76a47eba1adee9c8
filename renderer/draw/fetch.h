/* Brings a large output to the host a slab at a time. NVIDIA's driver stops every other thread
 * while it pins host memory, 0.5 ms for each MiB, so such an output is written to the device. */
#pragma once

#include "renderer/encode/encoder.h"

enum { FETCH_SLAB_BYTES = 8 << 20 };

/* In place of the encoder's `collect`, where the read-back buffer is device memory. `job` has
 * finished, and `slab` is host memory of at least that size. The image's data is a loan. */
bool fetch_image(struct gpu_job *job, const struct encoding *encoding,
                 const struct gpu_buffer *slab, struct image *image, struct error *err);
