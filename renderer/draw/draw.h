/* Runs any plan: its derived data, its layers and its outputs. Thread safe. */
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

/* Gives an image for each of the plan's outputs, and adds to `timing`. */
bool draw_plan(const struct runner *runner, const struct frame_plan *plan,
               const struct draw_request *request, struct image *images, struct job_timing *timing,
               struct error *err);
