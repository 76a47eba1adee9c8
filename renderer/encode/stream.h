/* The host's side of shaders/layout/stream.h. */
#pragma once

#include "renderer/gpu/job.h"
#include "shaders/layout/stream.h"

enum { CACHE_LINE = 128 };

/* Takes so many words, in whole cache lines, from `*address` on. */
uint64_t stream_take_words(uint64_t *address, uint64_t words);

/* Lays the stream's arrays out from `*address`, and leaves it at their end. */
struct bit_stream stream_lay_out(uint32_t span_count, uint32_t slot_words, uint64_t *address);

/* Runs a pass over all the sections. `args` starts with the stream. */
bool stream_run_pass(struct gpu_job *job, const struct gpu_pass *pass, struct bit_stream *args,
                     double span_cost, struct error *err);
