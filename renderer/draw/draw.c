#include "renderer/draw/draw.h"

#include "renderer/draw/submit.h"
#include "renderer/image/encode.h"
#include "renderer/passes/deflate.h"
#include "renderer/passes/projection.h"
#include "renderer/passes/shade.h"

enum { LAYER_LIMIT = SHADOW_MAP_LIMIT + 1 };
_Static_assert((int)LAYER_LIMIT <= (int)RASTER_SLOTS, "a frame is one submission");

struct layer {
    struct raster_job job;
    struct layer_lease lease; /* only `is_drawn` is used where the lane holds the layer */
};

struct draw {
    struct lane *lane;
    struct layer_cache *cache;
    const struct draw_request *request;
    struct draw_timing *timing;

    unsigned layer_count;
    struct layer layers[LAYER_LIMIT]; /* the camera's comes last, as it may read the others */
    struct lighting lighting;
    struct display display;
    struct shade_job shade;
    bool blending_displays; /* so that there is no layer and no shading pass */

    struct image image; /* but for its data */
    uint64_t pixel_bytes;
    struct deflate_job deflate;
};

static unsigned layer_kind_for(const struct frame_params *params)
{
    if (params->mode == MODE_CAPTURED)
        return LAYER_CAPTURED;
    bool per_splat = params->shading == SHADING_SPLAT && params->mode <= MODE_BASE_COLOR;
    return per_splat ? LAYER_SHADED : LAYER_SURFACE;
}

bool draw_needs_estimated_normals(const struct draw_request *request)
{
    int mode = request->frame->params.mode;
    return !request->scene->info.header.has_normals &&
           (mode <= MODE_NORMALS || mode == MODE_SHADOW);
}

static bool reserve(struct draw *draw, enum lane_buffer buffer, uint64_t size, struct error *err)
{
    if (buffer == LANE_READBACK)
        loans_reuse(draw->lane->loans, size, &draw->lane->buffers[buffer]);
    return gpu_buffer_reserve(draw->lane->gpu,
                              buffer == LANE_READBACK ? GPU_MEMORY_HOST : GPU_MEMORY_DEVICE, size,
                              &draw->lane->buffers[buffer], err);
}

/* Sets `shade.output`: device memory if the GPU goes on to compress it, else the host's. */
static bool prepare_output(struct draw *draw, struct error *err)
{
    const struct frame *frame = draw->request->frame;
    struct gpu_buffer *const *buffers = draw->lane->buffers;
    struct image *image = &draw->image;
    *image = (struct image){.kind = image_kind_needed(&frame->params),
                            .width = frame->camera.width,
                            .height = frame->camera.height,
                            .channels = shade_channel_count(&frame->params)};
    uint64_t words = image->kind == IMAGE_FLOAT    ? image->channels
                     : image->kind == IMAGE_RGBA16 ? 2
                                                   : 1;
    draw->pixel_bytes = words * sizeof(uint32_t) * image->width * image->height;
    bool deflates = image->kind == IMAGE_DEFLATED;
    enum lane_buffer target = deflates ? LANE_PIXELS : LANE_READBACK;
    if (!reserve(draw, target, draw->pixel_bytes, err))
        return false;
    draw->shade.output = buffers[target]->address;
    draw->shade.output_kind = deflates ? IMAGE_RGBA8 : image->kind;
    if (!deflates)
        return true;

    struct deflate_job *job = &draw->deflate;
    *job = (struct deflate_job){
        .width = image->width, .height = image->height, .channels = image->channels};
    if (!reserve(draw, LANE_DEFLATE, deflate_scratch_size(job), err) ||
        !reserve(draw, LANE_READBACK, deflate_output_size(job), err))
        return false;
    job->pixels = buffers[LANE_PIXELS];
    job->scratch = buffers[LANE_DEFLATE];
    job->output = buffers[LANE_READBACK];
    return true;
}

static struct layer *add_layer(struct draw *draw, const struct raster_view *view, unsigned kind)
{
    struct layer *layer = &draw->layers[draw->layer_count++];
    layer->job.lighting = &draw->lighting;
    projection_describe(draw->request->frame, draw->request->scene, view, kind, &layer->job.view);
    return layer;
}

static bool place_in_cache(struct draw *draw, struct layer *layer, struct error *err)
{
    struct layer_key key = {draw->request->scene->serial, layer->job.view};
    if (!layer_cache_lease(draw->cache, &key, raster_layer_size(&key.view), &layer->lease, err))
        return false;
    layer->job.layer = layer->lease.address;
    return true;
}

static bool prepare_lighting(struct draw *draw, struct error *err)
{
    const struct draw_request *request = draw->request;
    struct shadow_plan plan;
    lighting_plan_shadows(request->frame, request->scene, request->env, &plan);
    for (unsigned i = 0; i < plan.count; i++) {
        struct layer *layer = add_layer(draw, &plan.views[i], LAYER_SHADOW);
        if (!place_in_cache(draw, layer, err))
            return false;
        plan.maps[i] = layer->job.layer;
    }
    lighting_describe(request->frame, request->scene, request->env, &plan, &draw->lighting);
    return true;
}

static struct raster_view supersampled_view(const struct frame *frame)
{
    struct pinhole camera = frame->camera;
    int samples = frame->params.samples;
    camera.width *= samples;
    camera.height *= samples;
    camera.fx *= samples;
    camera.fy *= samples;
    camera.cx *= samples;
    camera.cy *= samples;
    return (struct raster_view){.camera = camera};
}

static bool prepare_camera_layer(struct draw *draw, struct error *err)
{
    const struct draw_request *request = draw->request;
    struct shade_job *shade = &draw->shade;
    shade->frame = request->frame;
    shade->scene = &request->scene->info;
    shade->lighting = &draw->lighting;
    shade->layer_kind = layer_kind_for(&request->frame->params);
    struct raster_view view = supersampled_view(request->frame);
    struct layer *layer = add_layer(draw, &view, shade->layer_kind);
    if (draw_needs_estimated_normals(request))
        layer->job.view.estimated_normals = request->scene->normals->address;

    /* Blending writes block by block, which only device memory takes well. */
    draw->blending_displays =
        draw->image.kind == IMAGE_DEFLATED && shade_is_display_only(shade, &draw->display);
    if (draw->blending_displays) {
        layer->job.display = &draw->display;
        layer->job.layer = shade->output;
    } else if (shade->layer_kind == LAYER_SURFACE) {
        if (!place_in_cache(draw, layer, err))
            return false;
    } else {
        if (!reserve(draw, LANE_LAYER, raster_layer_size(&layer->job.view), err))
            return false;
        layer->job.layer = draw->lane->buffers[LANE_LAYER]->address;
    }
    shade->layer = layer->job.layer;
    return true;
}

/* One submission: the layers that are still missing, and all that follows them. */
static bool submit_rest(struct draw *draw, struct error *err)
{
    struct lane *lane = draw->lane;
    for (unsigned i = 0; i < draw->layer_count; i++)
        if (!draw->layers[i].lease.is_drawn &&
            !raster_reserve(lane->raster, &draw->layers[i].job, err))
            return false;
    gpu_commands_begin(lane->commands, draw->request->time_passes);
    for (unsigned i = 0; i < draw->layer_count; i++) {
        const struct raster_job *job = &draw->layers[i].job;
        if (draw->layers[i].lease.is_drawn)
            continue;
        raster_record(lane->raster, lane->commands, job, raster_whole_layer(&job->view), i);
        submit_end_stage(lane, STAGE_SPLAT);
    }
    if (!draw->blending_displays) {
        shade_record(lane->commands, &draw->shade);
        submit_end_stage(lane, STAGE_SHADE);
    }
    if (draw->image.kind == IMAGE_DEFLATED) {
        deflate_record(lane->commands, &draw->deflate);
        submit_end_stage(lane, STAGE_ENCODE);
    }
    return submit_run(lane, draw->timing, err);
}

/* Stops at the first layer that is not drawn, since the camera's may have read it. */
static enum raster_outcome review_layers(struct draw *draw, struct error *err)
{
    for (unsigned i = 0; i < draw->layer_count; i++) {
        struct layer *layer = &draw->layers[i];
        enum raster_outcome outcome = layer->lease.is_drawn
                                          ? RASTER_DRAWN
                                          : raster_review(draw->lane->raster, &layer->job, i, err);
        if (outcome != RASTER_DRAWN)
            return outcome;
        layer->lease.is_drawn = true;
    }
    return RASTER_DRAWN;
}

static bool run(struct draw *draw, struct error *err)
{
    bool fits_one_submission = true;
    for (unsigned i = 0; i < draw->layer_count; i++)
        fits_one_submission &= raster_region_is_recordable(
            draw->lane->raster, raster_whole_layer(&draw->layers[i].job.view));
    if (fits_one_submission) {
        enum raster_outcome outcome =
            submit_rest(draw, err) ? review_layers(draw, err) : RASTER_FAILED;
        if (outcome == RASTER_DRAWN || outcome == RASTER_FAILED)
            return outcome == RASTER_DRAWN;
    }
    for (unsigned i = 0; i < draw->layer_count; i++) {
        struct layer *layer = &draw->layers[i];
        if (!layer->lease.is_drawn &&
            !submit_in_slices(draw->lane, draw->request, &layer->job, draw->timing, err))
            return false;
        layer->lease.is_drawn = true;
    }
    return submit_rest(draw, err);
}

static bool collect(const struct draw *draw, struct image *image, struct error *err)
{
    struct gpu_buffer **readback = &draw->lane->buffers[LANE_READBACK];
    *image = draw->image;
    if (image->kind != IMAGE_DEFLATED)
        image->data = (struct bytes){(*readback)->mapped, draw->pixel_bytes, draw->pixel_bytes};
    else if (!deflate_collect(&draw->deflate, image, err))
        return false;
    return (draw->request->may_borrow && loans_lend(draw->lane->loans, readback, image)) ||
           image_copy_data(image, err);
}

bool draw_frame(struct lane *lane, struct layer_cache *cache, const struct draw_request *request,
                struct image *image, struct draw_timing *timing, struct error *err)
{
    struct draw draw = {.lane = lane, .cache = cache, .request = request, .timing = timing};
    bool drawn = prepare_output(&draw, err) && prepare_lighting(&draw, err) &&
                 prepare_camera_layer(&draw, err) && run(&draw, err);
    for (unsigned i = 0; i < draw.layer_count; i++)
        layer_cache_give_back(cache, &draw.layers[i].lease);
    return drawn && collect(&draw, image, err);
}
