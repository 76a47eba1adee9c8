/* Lends read-back buffers to finished images, so that a reply is sent from where the GPU wrote it.
 * What is lent is bounded, and never stops a frame: past the bound, images are copied. Thread safe.
 */
#pragma once

#include "renderer/gpu/gpu.h"
#include "renderer/image/image.h"

enum { LARGEST_LOAN = 64 << 20 }; /* so that no one reader takes it all */

struct loans;

struct loans *loans_create(struct error *err);
/* Every loan must have ended. */
void loans_destroy(struct loans *loans);

/* Where `*buffer` is NULL or under `size`, replaces it with one that has come back, if any fits. */
void loans_reuse(struct loans *loans, uint64_t size, struct gpu_buffer **buffer);

/* The image's data lies in `*buffer`. Gives the image that buffer and leaves NULL, or returns
 * false if a copy would be better. */
bool loans_lend(struct loans *loans, struct gpu_buffer **buffer, struct image *image);

/* Frees the buffers that came back before that time. */
void loans_trim(struct loans *loans, double time_ms);
