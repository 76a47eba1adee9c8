/* Runs the GPU's encoders on given pixels, on any device. Every function asserts. */
#pragma once

#include "renderer/image/encode.h"

/* For a suite's .init and .fini. */
void encoding_open(void);
void encoding_close(void);

/* As a card would make the file. Every buffer starts full of `litter`, and is checked for overruns.
 */
struct image_file encoding_run(const struct image *image, const struct frame_params *params,
                               const char *query, uint8_t litter);
