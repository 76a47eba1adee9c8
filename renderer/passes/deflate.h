/* Filters and compresses 8-bit pixels into a PNG's data stream, on the GPU. */
#pragma once

#include "renderer/gpu/gpu.h"
#include "renderer/image/image.h"

struct deflate_job {
    uint32_t width, height;
    unsigned channels;                /* 3 or 4 */
    const struct gpu_buffer *pixels;  /* IMAGE_RGBA8 */
    const struct gpu_buffer *scratch; /* device memory, in any state */
    const struct gpu_buffer *output;  /* host memory, in any state */
};

/* These two read only the job's size and channels. */
uint64_t deflate_scratch_size(const struct deflate_job *job);
uint64_t deflate_output_size(const struct deflate_job *job);

void deflate_record(struct gpu_commands *commands, const struct deflate_job *job);

/* Once the commands have run, makes an IMAGE_DEFLATED of the output where it lies. The image does
 * not own that data: copy it with image_copy_data, or lend it the buffer. */
bool deflate_collect(const struct deflate_job *job, struct image *image, struct error *err);
