/* Draws splats into a layer. Counts stay on the GPU: the host records with the room that earlier
 * frames needed, and learns afterwards whether that was enough. */
#pragma once

#include "renderer/gpu/gpu.h"
#include "shaders/layout/raster.h"

/* For one thread at a time. */
struct raster;

struct raster_job {
    struct projection view;
    const struct lighting *lighting; /* for LAYER_SHADED */
    const struct display *display;   /* if set, a colour layer comes out as IMAGE_RGBA8 */
    uint64_t layer;
};

/* In tiles. */
struct raster_region {
    uint32_t x, y, width, height;
};

/* Regions that one submission may hold; each is recorded and reviewed under its own slot. */
enum { RASTER_SLOTS = 4 };

enum raster_outcome {
    RASTER_DRAWN,
    RASTER_REDO,  /* there is room now */
    RASTER_SPLIT, /* draw it in halves */
    RASTER_FAILED,
};

struct raster *raster_create(struct gpu *gpu, struct error *err);
void raster_destroy(struct raster *raster);
void raster_free_memory(struct raster *raster);

uint64_t raster_layer_size(const struct projection *view);
struct raster_region raster_whole_layer(const struct projection *view);
bool raster_region_is_recordable(const struct raster *raster, struct raster_region region);

/* Call it for every job of a submission before recording any. */
bool raster_reserve(struct raster *raster, const struct raster_job *job, struct error *err);
void raster_record(struct raster *raster, struct gpu_commands *commands,
                   const struct raster_job *job, struct raster_region region, unsigned slot);
/* Once the commands have run. After any outcome but RASTER_DRAWN, later slots are void. */
enum raster_outcome raster_review(struct raster *raster, const struct raster_job *job,
                                  unsigned slot, struct error *err);
