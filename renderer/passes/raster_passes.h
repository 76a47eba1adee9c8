/* The rasteriser's passes over one region of a layer, each with its own arguments. */
#pragma once

#include "renderer/gpu/job.h"
#include "renderer/passes/raster.h"
#include "renderer/passes/raster_memory.h"

struct region_draw {
    const struct gpu_info *device;
    const struct raster_target *target;
    const struct raster_memory *memory;
    struct raster_region region;
    struct raster_room limit; /* past which the lists are left empty */
    uint64_t report;          /* where blending sends it */
    bool is_culled;           /* else projection takes every chunk */
    uint32_t split_rounds;    /* that come before blending */
    uint32_t round;           /* of splitting, sorting or blending */
};

/* As a count below: all the items that the GPU has counted. */
#define ALL_COUNTED UINT32_MAX

void raster_record_cull(const struct region_draw *draw, struct gpu_commands *commands);
void raster_record_plan(const struct region_draw *draw, struct gpu_commands *commands);

/* Their context is a struct region_draw. The items are: */
gpu_item_recorder raster_record_project; /* chunks of the main scene */
gpu_item_recorder raster_record_objects; /* those of the objects, none of them culled */
gpu_item_recorder raster_record_bin;     /* batches */
gpu_item_recorder raster_record_split;   /* segments that are too long to sort */
gpu_item_recorder raster_record_sort;    /* whole lists in round 0, and parts in round 1 */
gpu_item_recorder raster_record_clear;   /* tiles, longest list first; only on a CPU device */
gpu_item_recorder raster_record_blend;   /* the same */
