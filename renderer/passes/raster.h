/* Draws splats into a layer. Counts stay on the GPU: the host records with the room that earlier
 * frames needed, and learns afterwards whether that was enough. */
#pragma once

#include "renderer/gpu/job.h"
#include "shaders/layout/raster.h"

/* For one thread at a time. */
struct raster;

struct raster_target {
    struct projection view;
    const struct lighting *lighting; /* for LAYER_SHADED */
    const struct display *display;   /* if set, a colour layer comes out as IMAGE_RGBA8 */
    uint64_t layer;
};

struct raster *raster_create(struct gpu *gpu, struct error *err);
void raster_destroy(struct raster *raster);
void raster_free_memory(struct raster *raster);

/* Forgets what earlier jobs recorded. */
void raster_begin(struct raster *raster);

/* Records a layer in the hope that it fits, or else draws it region by region. */
bool raster_draw(struct raster *raster, struct gpu_job *job, const struct raster_target *target,
                 struct error *err);

/* Call it after each of the job's submissions. If a hope failed it returns false: that submission's
 * layers are then void, and raster_draw hopes no more until raster_begin. */
bool raster_confirm(struct raster *raster);
