/* From splats to the bricks, surfels and cells of a transport. */
#include <float.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/items.h"
#include "renderer/passes/transport_work.h"

extern const struct spirv spirv_transport_runs, spirv_transport_deposit, spirv_transport_bricks,
    spirv_transport_distance, spirv_transport_voxels, spirv_transport_planes, spirv_transport_lifts;

static const struct gpu_pass list_runs = TRANSPORT_PASS(runs, 0);
static const struct gpu_pass weigh_bricks = TRANSPORT_PASS(deposit, DEPOSIT_BRICKS);
static const struct gpu_pass weigh_voxels = TRANSPORT_PASS(deposit, DEPOSIT_VOXELS);
static const struct gpu_pass add_sums = TRANSPORT_PASS(deposit, DEPOSIT_SUMS);
static const struct gpu_pass number_bricks = TRANSPORT_PASS(bricks, 0);
static const struct gpu_pass measure_distance = TRANSPORT_PASS(distance, 0);
static const struct gpu_pass number_voxels = TRANSPORT_PASS(voxels, 0);
static const struct gpu_pass fit_planes = TRANSPORT_PASS(planes, 0);
static const struct gpu_pass find_lifts = TRANSPORT_PASS(lifts, 0);

enum { SIZING_ROUNDS = 6 };

/* The whole grid has at most this many bricks for each that may be stored. */
#define GRID_BRICKS_PER_STORED 64.0
/* In voxels. Each voxel of a surface then has several points, so a faint one gets no holes. */
#define POINT_SPACING 0.5
#define GRID_MARGIN 2.0
#define CLUSTER_SIDE 8
/* Off the faces of voxels, where rounding would decide the side of a flat scene. */
#define CENTRE_OFFSET 0.4
#define SCALE_STEPS 8.0 /* to an octave */
/* Of the budget: what a grid may take rather than change its scale as objects move. */
#define PREFERRED_SHARE_LIMIT 1.5

struct surface_work {
    struct transport_work *work;
    struct caster_bounds bounds;
    struct gpu_buffer *runs, *grid;
    uint32_t run_ends[INSTANCE_LIMIT]; /* each scene's runs follow those of the one before */
    uint32_t brick_budget, brick_count;
};

uint32_t transport_brick_budget(uint64_t splats)
{
    return fmin(fmax(45 * sqrt((double)splats), 1500), 80000);
}

static double longest_side(const struct caster_bounds *bounds)
{
    return fmax(fmax(bounds->high[0] - bounds->low[0], bounds->high[1] - bounds->low[1]),
                fmax(bounds->high[2] - bounds->low[2], FLT_MIN));
}

static uint64_t grid_brick_count(const struct transport *layout)
{
    return (uint64_t)layout->size[0] * layout->size[1] * layout->size[2];
}

/* The scale is rounded down to a step, and the subject's centre lies at a fixed place in a brick.
 * So a scene that is saved again, or cropped a little more, keeps its voxels and its light. */
static void place_grid(struct surface_work *surface, double voxels_per_unit)
{
    struct transport_work *work = surface->work;
    struct transport *layout = &work->args.transport;
    double range = work->key.range, subject[3];
    voxels_per_unit =
        exp2(floor(SCALE_STEPS * log2(voxels_per_unit * range)) / SCALE_STEPS) / range;
    for (int i = 0; i < 3; i++) {
        double below = GRID_MARGIN - surface->bounds.low[i] * voxels_per_unit;
        subject[i] = ceil(below / CLUSTER_SIDE) * CLUSTER_SIDE + CENTRE_OFFSET;
        double above = surface->bounds.high[i] * voxels_per_unit + GRID_MARGIN;
        layout->size[i] = ceil((subject[i] + above) / BRICK_SIDE);
        layout->per_range[i] = 1 / (work->key.stretch[i] * voxels_per_unit * range);
    }
    work->result->subject = v3_load(subject);
    work->result->voxels_per_unit = voxels_per_unit;
    gpu_store_vector(layout->subject, work->result->subject);
}

/* The most voxels to a unit that the grid's own size allows. */
static double finest_scale(struct surface_work *surface)
{
    double scale = (GRID_SIDE_LIMIT - 2 * CLUSTER_SIDE) / longest_side(&surface->bounds);
    place_grid(surface, scale);
    while (grid_brick_count(&surface->work->args.transport) >
           GRID_BRICKS_PER_STORED * surface->brick_budget)
        place_grid(surface, scale *= 0.97);
    return scale;
}

static void choose_scene(struct transport_work *work, unsigned index)
{
    work->args.casters = casters_describe(&work->scenes[index], index, work->result);
}

static bool count_runs(struct surface_work *surface, struct error *err)
{
    struct transport_work *work = surface->work;
    transport_clear_results(work);
    work->args.runs = surface->runs->address;
    for (unsigned i = 0; i < work->scene_count; i++) {
        choose_scene(work, i);
        uint64_t splats = (uint64_t)work->scenes[i].scene->chunk_count * CHUNK_SPLATS;
        if (!transport_run(work, &list_runs, splats, 300, err))
            return false;
        gpu_copy(work->build->job.commands, work->results, COUNT_RUNS * WORD, work->results,
                 (COUNTERS + i) * WORD, WORD);
    }
    const uint32_t *results = transport_read_results(work, err);
    if (results)
        memcpy(surface->run_ends, results + COUNTERS, sizeof surface->run_ends);
    return results != NULL;
}

/* Splats that lie over one another many times get fewer points each, which bounds the time. */
static bool make_runs(struct surface_work *surface, struct error *err)
{
    struct transport_work *work = surface->work;
    for (work->args.spacing = POINT_SPACING; count_runs(surface, err);) {
        uint32_t count = surface->run_ends[work->scene_count - 1];
        if (count <= work->args.run_capacity)
            return true;
        work->args.spacing *= fmax(sqrt((double)count / work->args.run_capacity), 1.2);
    }
    return false;
}

/* Runs a pass over the runs of every scene. The build's progress goes up to `percent`. */
static bool deposit(struct surface_work *surface, const struct gpu_pass *pass, double cost,
                    unsigned percent, struct error *err)
{
    struct transport_work *work = surface->work;
    for (unsigned i = 0; i < work->scene_count; i++) {
        uint32_t first = i > 0 ? surface->run_ends[i - 1] : 0;
        choose_scene(work, i);
        work->args.runs = surface->runs->address + (uint64_t)first * 2 * WORD;
        if (!transport_run_until(work, pass, surface->run_ends[i] - first, cost, percent, err))
            return false;
    }
    return true;
}

static bool count_bricks(struct surface_work *surface, struct error *err)
{
    struct transport_work *work = surface->work;
    const uint32_t *size = work->args.transport.size;
    uint64_t padded = round_up(size[0], 4) * round_up(size[1], 4) * round_up(size[2], 4);
    build_free(work->build, surface->grid);
    surface->grid = transport_zeros(work, grid_brick_count(&work->args.transport) * WORD, err);
    if (!surface->grid)
        return false;
    work->args.transport.grid = surface->grid->address;
    const uint32_t *counts = NULL;
    if (make_runs(surface, err) && deposit(surface, &weigh_bricks, 1500, 0, err) &&
        transport_run(work, &number_bricks, padded, 100, err))
        counts = transport_read_results(work, err);
    surface->brick_count = counts ? counts[COUNT_BRICKS] : 0;
    return counts != NULL;
}

/* Finds the scale at which the surface about fills its budget of bricks. The count goes with the
 * square of the scale for a surface, and up to the cube for a thicket. */
static bool fit_grid(struct surface_work *surface, struct error *err)
{
    double budget = surface->brick_budget, finest = finest_scale(surface);
    double preferred = surface->work->preferred_scale;
    /* Half a step up, so that rounding down gives the preferred scale itself. */
    double scale = fmin(preferred > 0 ? preferred * exp2(0.5 / SCALE_STEPS)
                                      : sqrt(budget) / longest_side(&surface->bounds),
                        finest);
    for (int round = 0;; round++) {
        place_grid(surface, scale);
        if (!count_bricks(surface, err))
            return false;
        double share = fmax(surface->brick_count, 1) / budget;
        if (round == 0 && preferred > 0 && share <= PREFERRED_SHARE_LIMIT)
            return true;
        if (share <= 1.1 && (share >= 0.7 || scale == finest || round >= SIZING_ROUNDS))
            return true;
        scale = fmin(surface->work->result->voxels_per_unit * pow(share, -0.5), finest);
    }
}

/* The three passes go back and forth, and end in the lasting grid. */
static bool measure_distances(struct surface_work *surface, struct error *err)
{
    struct transport_work *work = surface->work;
    struct transport_build_args *args = &work->args;
    struct gpu_buffer *grid = build_keep(work->build, surface->grid->size, err);
    if (!grid)
        return false;
    for (args->axis = 0; args->axis < 3; args->axis++) {
        args->other_grid = (args->axis == 1 ? grid : surface->grid)->address;
        args->transport.grid = (args->axis == 1 ? surface->grid : grid)->address;
        if (!transport_run(work, &measure_distance, grid_brick_count(&args->transport), 600, err))
            return false;
    }
    return true;
}

/* Every array has at least one element, of zeros, which shaders read in place of none. */
static bool keep_zeros(struct transport_work *work, uint64_t count, uint64_t size,
                       uint64_t *address, struct error *err)
{
    struct gpu_buffer *buffer = build_keep(work->build, max_u64(count, 1) * size, err);
    if (!buffer)
        return false;
    gpu_fill(work->build->job.commands, buffer, 0, buffer->size, 0);
    *address = buffer->address;
    return true;
}

static bool find_planes(struct surface_work *surface, struct error *err)
{
    struct transport_work *work = surface->work;
    struct transport_build_args *args = &work->args;
    struct transport *layout = &args->transport;
    uint64_t surfel_bytes = (uint64_t)layout->surfel_count * SURFEL_SUMS * WORD;
    struct gpu_buffer *sums =
        transport_zeros(work, surfel_bytes + (uint64_t)layout->cell_count * CELL_SUMS * WORD, err);
    if (!sums)
        return false;
    args->surfel_sums = sums->address;
    args->cell_sums = sums->address + surfel_bytes;
    bool found = keep_zeros(work, layout->surfel_count, 2 * WORD, &layout->surfels, err) &&
                 keep_zeros(work, layout->cell_count, 2 * WORD, &layout->materials, err) &&
                 keep_zeros(work, layout->cell_count, 4 * WORD, &layout->cells, err) &&
                 deposit(surface, &add_sums, 12000, AFTER_SUMS, err) &&
                 transport_run(work, &fit_planes, 8 * (uint64_t)surface->brick_count, 2000, err) &&
                 transport_run(work, &find_lifts, surface->brick_count ? layout->cell_count : 0,
                               15000, err) &&
                 job_submit(&work->build->job, err);
    if (found)
        build_free(work->build, sums);
    return found;
}

static bool fill_bricks(struct surface_work *surface, struct error *err)
{
    struct transport_work *work = surface->work;
    struct transport_build_args *args = &work->args;
    uint64_t bricks = max_u64(surface->brick_count, 1), weight_bytes = bricks * 64 * WORD;
    struct gpu_buffer *weights = transport_zeros(work, weight_bytes + bricks * WORD, err);
    if (!weights)
        return false;
    args->weights = weights->address;
    args->brick_places = weights->address + weight_bytes;
    const uint32_t *counts = NULL;
    if (keep_zeros(work, bricks, 4 * WORD, &args->transport.bricks, err) &&
        measure_distances(surface, err) &&
        deposit(surface, &weigh_voxels, 2000, AFTER_VOXELS, err) &&
        transport_run(work, &number_voxels, surface->brick_count, 1500, err))
        counts = transport_read_results(work, err);
    if (!counts)
        return false;
    args->transport.surfel_count = counts[COUNT_SURFELS];
    args->transport.cell_count = max_u64(counts[COUNT_CELLS], 1);
    if (!find_planes(surface, err))
        return false;
    build_free(work->build, weights);
    return true;
}

bool transport_find_surface(struct transport_work *work, struct error *err)
{
    uint64_t splats = 0, chunks = 0;
    for (unsigned i = 0; i < work->scene_count; i++) {
        splats += work->scenes[i].scene->info.count;
        chunks += work->scenes[i].scene->chunk_count;
    }
    struct surface_work surface = {.work = work,
                                   .bounds = casters_bounds(work->scenes, work->scene_count),
                                   .brick_budget = transport_brick_budget(splats)};
    work->args.run_capacity = chunks * CHUNK_SPLATS + 32 * surface.brick_budget;
    surface.runs = build_scratch(work->build, GPU_MEMORY_DEVICE,
                                 (uint64_t)work->args.run_capacity * 2 * WORD, err);
    if (!surface.runs)
        return false;
    if (!fit_grid(&surface, err) || !fill_bricks(&surface, err))
        return false;
    build_free(work->build, surface.runs);
    build_free(work->build, surface.grid);
    return true;
}
