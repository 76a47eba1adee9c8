/* Runs any plan: its derived data, its layers and its output. Thread safe. */
#pragma once

#include "renderer/draw/layer_cache.h"
#include "renderer/draw/loans.h"
#include "renderer/draw/request.h"
#include "renderer/draw/workspaces.h"
#include "renderer/resources/derived.h"

/* What all draws share. */
struct runner {
    struct gpu *gpu;
    struct workspace_pool *workspaces;
    struct loans *loans;
    struct memory_ledger *ledger;
    struct layer_cache *cache;
    struct derived_store *derived;
};

struct draw_output {
    const struct frame_plan *plan;
    struct image *image;
};

/* One job: the first plan's layers, and then each plan's image. The rest differ from the first only
 * in shading, or show the captured layer that its G-buffer carries. */
struct draw_order {
    struct draw_output outputs[OUTPUT_LIMIT];
    unsigned output_count;
    enum layer_reuse view_reuse; /* in place of the request's */
    bool ends_frame;
};

/* Adds to `timing`. */
bool draw_job(const struct runner *runner, const struct draw_request *request,
              const struct draw_order *order, struct job_timing *timing, struct error *err);
