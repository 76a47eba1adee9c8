#include "renderer/draw/draw.h"

#include "renderer/base/numbers.h"
#include "renderer/draw/fetch.h"
#include "renderer/draw/prepare.h"
#include "renderer/encode/encoder.h"
#include "renderer/passes/light_layers.h"
#include "renderer/passes/shade.h"
#include "renderer/passes/shadow_maps.h"
#include "renderer/passes/splat_layers.h"

static const struct layer_pass *const layer_passes[] = {
    [LAYER_CAPTURED] = &color_layer_pass,        [LAYER_SHADED] = &color_layer_pass,
    [LAYER_SURFACE] = &geometry_layer_pass,      [LAYER_NUMBERS] = &color_layer_pass,
    [LAYER_SHADOW] = &shadow_layer_pass,         [LAYER_SKY] = &sky_layer_pass,
    [LAYER_BOUNCE] = &bounce_layer_pass,         [LAYER_AMBIENT] = &ambient_layer_pass,
    [LAYER_MATTE] = &matte_layer_pass,           [LAYER_GROUND_RAYS] = &ground_rays_layer_pass,
    [LAYER_GROUND_SKY] = &ground_sky_layer_pass,
};

struct layer {
    struct bytes key;         /* empty unless it is cached */
    struct layer_lease lease; /* only `is_drawn` is used unless it is cached */
};

struct draw {
    const struct runner *runner;
    const struct draw_request *request;
    struct draw_order order;
    struct bound_plan bound;
    struct workspace *workspace;
    struct gpu_job job;
    uint64_t memory; /* that the job needs at least */
    bool is_fetched[OUTPUT_LIMIT];

    struct layer layers[LAYER_LIMIT];
    struct encoding encodings[OUTPUT_LIMIT];
    unsigned layers_recorded;
    bool has_overflowed;
};

static const struct layer_pass *pass_of(const struct draw *draw, unsigned layer)
{
    return layer_passes[draw->bound.plan->layers[layer].kind];
}

static bool reserve(struct draw *draw, enum gpu_memory memory, uint64_t size,
                    struct gpu_buffer **buffer, struct error *err)
{
    return size == 0 || gpu_buffer_reserve(draw->runner->gpu, memory, size, buffer, err);
}

static struct encoder_sizes output_sizes(const struct draw *draw, unsigned index)
{
    const struct image *image = &draw->order.outputs[index].plan->output.image;
    return encoder_of(image->kind)->sizes(image);
}

static bool place_output(struct draw *draw, unsigned index, struct error *err)
{
    struct encoder_sizes sizes = output_sizes(draw, index);
    struct output_buffers *buffers = &draw->workspace->outputs[index];
    bool is_fetched = draw->is_fetched[index];
    uint64_t pinned = is_fetched ? FETCH_SLAB_BYTES : sizes.readback;
    loans_reuse(draw->runner->loans, pinned, &buffers->readback);
    if (!reserve(draw, GPU_MEMORY_DEVICE, sizes.pixels, &buffers->pixels, err) ||
        !reserve(draw, GPU_MEMORY_DEVICE, sizes.scratch, &buffers->scratch, err) ||
        !reserve(draw, GPU_MEMORY_DEVICE, is_fetched ? sizes.readback : 0, &buffers->unfetched,
                 err) ||
        !reserve(draw, GPU_MEMORY_HOST, pinned, &buffers->readback, err))
        return false;
    const struct gpu_buffer *readback = is_fetched ? buffers->unfetched : buffers->readback;
    draw->encodings[index] =
        (struct encoding){.image = draw->order.outputs[index].plan->output.image,
                          .pixels = sizes.pixels ? buffers->pixels : readback,
                          .scratch = buffers->scratch,
                          .readback = readback};
    draw->encodings[index].image.headroom = sizes.headroom;
    return true;
}

static bool make_key(struct draw *draw, unsigned index, struct error *err)
{
    const struct plan_layer *layer = &draw->bound.plan->layers[index];
    struct bytes *key = &draw->layers[index].key;
    bool made = bytes_append(key, &layer->kind, sizeof layer->kind, err) &&
                pass_of(draw, index)->key(&draw->bound, index, key, err);
    for (unsigned i = 0; made && i < index; i++)
        if (layer->inputs >> i & 1)
            made = bytes_append(key, draw->layers[i].key.data, draw->layers[i].key.size, err);
    return made;
}

static bool place_layer(struct draw *draw, unsigned index, struct error *err)
{
    uint64_t *address = &draw->bound.layers[index];
    if (frame_plan_layer_is_pixels(draw->bound.plan, index)) {
        *address = draw->encodings[0].pixels->address;
        return true;
    }
    uint64_t size = pass_of(draw, index)->size(&draw->bound, index);
    if (!pass_of(draw, index)->key) {
        struct gpu_buffer **buffer = &draw->workspace->layers[index];
        if (!gpu_buffer_reserve(draw->runner->gpu, GPU_MEMORY_DEVICE, size, buffer, err))
            return false;
        *address = (*buffer)->address;
        return true;
    }
    struct layer *layer = &draw->layers[index];
    uint64_t scene = draw->request->scene->serial;
    if (!make_key(draw, index, err) ||
        !layer_cache_lease(draw->runner->cache, scene, &layer->key, size, &layer->lease, err))
        return false;
    *address = layer->lease.address;
    if (draw->bound.plan->layers[index].kind == LAYER_SURFACE)
        layer->lease.reuse = draw->order.view_reuse;
    return true;
}

static bool place_all(struct draw *draw, struct error *err)
{
    bool placed = true;
    for (unsigned i = 0; placed && i < draw->order.output_count; i++)
        placed = place_output(draw, i, err);
    for (unsigned i = 0; placed && i < draw->bound.plan->layer_count; i++)
        placed = place_layer(draw, i, err);
    return placed;
}

static bool confirm_layers(void *context, struct error *err)
{
    struct draw *draw = context;
    draw->has_overflowed = !raster_confirm(draw->bound.raster);
    if (draw->has_overflowed)
        return error_set(err, ERROR_SYSTEM, "a layer overflowed its lists");
    for (unsigned i = 0; i < draw->layers_recorded; i++)
        draw->layers[i].lease.is_drawn = true;
    return true;
}

static bool record_output(struct draw *draw, unsigned index, struct error *err)
{
    struct bound_plan bound = draw->bound;
    bound.plan = draw->order.outputs[index].plan;
    if (bound.plan->mode->is_captured && draw->bound.plan->layers[0].with_captured)
        bound.layers[0] = splat_layer_captured_part(&draw->bound, 0);
    const struct plan_output *output = &bound.plan->output;
    const struct encoding *encoding = &draw->encodings[index];
    const struct encoder *encoder = encoder_of(output->image.kind);
    if (!output->is_its_layer) {
        job_set_phase(&draw->job, PHASE_SHADE);
        uint64_t start = encoding->pixels == encoding->readback ? encoding->image.headroom : 0;
        if (!shade_record(&draw->job, &bound, encoder->pixel_kind,
                          encoding->pixels->address + start, err))
            return false;
    }
    if (!encoder->record)
        return true;
    job_set_phase(&draw->job, PHASE_ENCODE);
    return encoder->record(&draw->job, encoding, err);
}

/* The layers that are still missing, and all that follows them. */
static bool run_rest(struct draw *draw, struct error *err)
{
    draw->has_overflowed = false;
    job_begin(&draw->job);
    for (draw->layers_recorded = 0; draw->layers_recorded < draw->bound.plan->layer_count;
         draw->layers_recorded++) {
        unsigned index = draw->layers_recorded;
        if (draw->layers[index].lease.is_drawn)
            continue;
        job_set_phase(&draw->job, pass_of(draw, index)->phase);
        if (!pass_of(draw, index)->record(&draw->job, &draw->bound, index, err))
            return false;
    }
    for (unsigned i = 0; i < draw->order.output_count; i++)
        if (!record_output(draw, i, err))
            return false;
    return job_finish(&draw->job, err);
}

static bool run(struct draw *draw, struct error *err)
{
    raster_begin(draw->bound.raster);
    bool drawn = place_all(draw, err) &&
                 (run_rest(draw, err) || (draw->has_overflowed && run_rest(draw, err)));
    for (unsigned i = 0; i < draw->bound.plan->layer_count; i++) {
        layer_cache_give_back(draw->runner->cache, &draw->layers[i].lease);
        bytes_free(&draw->layers[i].key);
        draw->layers[i] = (struct layer){0};
    }
    draw->layers_recorded = 0;
    return drawn;
}

static bool collect_image(struct draw *draw, unsigned index, struct error *err)
{
    struct image *image = draw->order.outputs[index].image;
    const struct encoding *encoding = &draw->encodings[index];
    struct gpu_buffer **readback = &draw->workspace->outputs[index].readback;
    if (draw->is_fetched[index])
        return fetch_image(&draw->job, encoding, *readback, image, err);
    *image = encoding->image;
    return encoder_of(image->kind)->collect(encoding, &image->data, err) &&
           ((draw->request->may_borrow && loans_lend(draw->runner->loans, readback, image)) ||
            image_copy_data(image, err));
}

static bool collect(struct draw *draw, struct error *err)
{
    for (unsigned i = 0; i < draw->order.output_count; i++)
        if (!collect_image(draw, i, err)) {
            while (i > 0)
                image_free(draw->order.outputs[--i].image);
            return false;
        }
    return true;
}

static bool run_in_workspace(void *context, struct error *err)
{
    struct draw *draw = context;
    struct workspace_pool *pool = draw->runner->workspaces;
    draw->workspace = workspace_take(pool, draw->memory, draw->job.pacing != NULL, err);
    if (!draw->workspace)
        return false;
    draw->job.commands = draw->workspace->commands;
    draw->bound.raster = draw->workspace->raster;
    bool drawn = run(draw, err) && collect(draw, err);
    workspace_give_back(pool, draw->workspace, !drawn && err->kind == ERROR_MEMORY);
    return drawn;
}

/* The scenes, the map and the derived data, none of which can be evicted for this frame. */
static uint64_t memory_in_use(const struct draw *draw)
{
    const struct gpu_env *env = draw->request->env;
    return (env ? env->buffer->size : 0) + prepare_memory_held(&draw->bound);
}

/* An image that is too large to lend is copied anyway. Fetching it takes device memory, and so is
 * done only where there is plenty. */
static void choose_fetched(struct draw *draw)
{
    uint64_t plenty = gpu_info(draw->runner->gpu)->memory_budget / 2;
    for (unsigned i = 0; draw->request->may_borrow && i < draw->order.output_count; i++) {
        uint64_t size = output_sizes(draw, i).readback;
        draw->is_fetched[i] =
            size > LARGEST_LOAN && memory_in_use(draw) + draw->memory + size <= plenty;
        draw->memory += draw->is_fetched[i] ? size : 0;
    }
}

/* Sets `draw->memory`, and refuses a plan that could never fit before it evicts anything. */
static bool check_memory(struct draw *draw, struct error *err)
{
    const struct gpu *gpu = draw->runner->gpu;
    uint64_t working = 0, largest = 0;
    for (unsigned i = 0; i < draw->bound.plan->layer_count; i++) {
        const struct layer_pass *pass = pass_of(draw, i);
        uint64_t size =
            frame_plan_layer_is_pixels(draw->bound.plan, i) ? 0 : pass->size(&draw->bound, i);
        draw->memory += size;
        largest = max_u64(largest, size);
        if (pass->working_memory)
            working = max_u64(working, pass->working_memory(gpu, &draw->bound, i));
    }
    for (unsigned i = 0; i < draw->order.output_count; i++) {
        struct encoder_sizes sizes = output_sizes(draw, i);
        draw->memory += sizes.pixels + sizes.scratch;
        largest = max_u64(largest, max_u64(sizes.scratch, sizes.readback));
    }
    draw->memory += working;
    choose_fetched(draw);
    return (gpu_buffer_could_be(gpu, largest, err) &&
            gpu_memory_could_hold(gpu, memory_in_use(draw) + draw->memory, err)) ||
           error_prefix(err, "this frame with its scene");
}

/* The captured light's sun is known only once it is fitted, so the frame is planned again. */
static void plan_with_captured_map(struct draw *draw, const struct derived *map,
                                   struct frame_plan *plan)
{
    draw->bound.env = map->layout;
    struct plan_sources sources = draw->bound.plan->sources;
    sources.sun = &draw->bound.env->sun;
    frame_plan_make(draw->bound.plan->frame, &sources, plan);
    draw->bound.plan = draw->order.outputs[0].plan = plan;
}

bool draw_job(const struct runner *runner, const struct draw_request *request,
              const struct draw_order *order, struct job_timing *timing, struct error *err)
{
    const struct frame_plan *plan = order->outputs[0].plan;
    struct draw draw = {
        .runner = runner,
        .request = request,
        .order = *order,
        .bound = {.plan = plan, .instances = {{.scene = request->scene}}, .env = request->env},
        .job = {.gpu = runner->gpu,
                .pacing = request->pacing,
                .time_passes = request->time_passes,
                .timing = timing,
                .after_submission = confirm_layers,
                .context = &draw},
    };
    for (unsigned i = 1; i < plan->instance_count; i++)
        draw.bound.instances[i].scene = request->objects[i - 1].scene;
    bool drawn = prepare_acquire(runner->derived, &draw.job, &draw.bound, err);
    struct frame_plan final_plan;
    const struct derived *captured_map = draw.bound.instances[0].derived[DERIVED_CAPTURED_MAP];
    if (drawn && captured_map)
        plan_with_captured_map(&draw, captured_map, &final_plan);
    drawn = drawn && check_memory(&draw, err) &&
            memory_run_job(runner->ledger, request->pacing,
                           (struct job_outline){draw.memory, order->ends_frame},
                           &draw.job.unpaced_ms, run_in_workspace, &draw, err);
    prepare_release(runner->derived, &draw.bound);
    return drawn;
}
