/* Draws splats into a layer. Where it can, it speculates: the host records every pass at once, with
 * the room that earlier frames needed, and learns afterwards whether that was enough. */
#pragma once

#include "renderer/gpu/job.h"
#include "shaders/layout/raster.h"

/* For one thread at a time. */
struct raster;

struct raster_target {
    struct projection view; /* of the main scene */
    const struct projection *objects;
    unsigned object_count;
    const struct lighting *lighting; /* for LAYER_SHADED */
    const struct display *display;   /* if set, a colour layer comes out as IMAGE_RGBA8 */
    uint64_t layer;
    uint64_t captured; /* where the view is `with_captured` */
};

struct raster *raster_create(struct gpu *gpu, struct error *err);
void raster_destroy(struct raster *raster);
void raster_free_memory(struct raster *raster);

/* The least working memory that drawing the view takes. */
uint64_t raster_least_memory(const struct gpu *gpu, const struct projection *view);

/* Forgets earlier jobs, and lets raster_draw speculate until raster_confirm fails. */
void raster_begin(struct raster *raster);

/* May leave its end unsubmitted. */
bool raster_draw(struct raster *raster, struct gpu_job *job, const struct raster_target *target,
                 struct error *err);

/* After raster_begin, call it after each of the job's submissions. If it fails, the layers that
 * were recorded for that submission must be drawn again. */
bool raster_confirm(struct raster *raster);
