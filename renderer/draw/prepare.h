/* Gets the derived data that a plan needs. */
#pragma once

#include "renderer/passes/pass.h"

/* `job` lends its pacing and timing. Release it even after a failure. */
bool prepare_acquire(struct derived_store *store, const struct gpu_job *job,
                     struct bound_plan *bound, struct error *err);
void prepare_release(struct derived_store *store, struct bound_plan *bound);

/* Of the scenes and their derived data, each counted once. */
uint64_t prepare_memory_held(const struct bound_plan *bound);
