/* Runs a pass that takes the arguments of shaders/layout/words.h. */
#pragma once

#include "renderer/encode/encoder.h"

/* The words follow FLOAT_HEADROOM in the read-back buffer. */
struct encoder_sizes words_sizes(uint64_t pixel_bytes, uint32_t word_count);
bool words_record(struct gpu_job *job, const struct gpu_pass *pass, const struct encoding *encoding,
                  uint32_t word_count, struct error *err);
