#include "renderer/passes/normals.h"

#include "renderer/base/numbers.h"
#include "renderer/passes/fusion.h"
#include "renderer/passes/items.h"
#include "shaders/layout/normals.h"

extern const struct spirv spirv_normals_tree, spirv_normals_neighbours, spirv_normals_diffuse,
    spirv_normals_estimate, spirv_normals_flatten;

#define PASS(step, shader, ...)                                                                    \
    {                                                                                              \
        .name = "normals." step, .spirv = &(shader), .args_size = sizeof(struct normals_args),     \
        __VA_ARGS__                                                                                \
    }

static const struct gpu_pass tree = PASS("tree", spirv_normals_tree, .variant = 0);
static const struct gpu_pass neighbours =
    PASS("neighbours", spirv_normals_neighbours, .variant = 0);
static const struct gpu_pass first_clouds = PASS("clouds", spirv_normals_diffuse, .variant = 1);
static const struct gpu_pass wider_clouds = PASS("clouds", spirv_normals_diffuse, .variant = 0);
static const struct gpu_pass estimate = PASS("estimate", spirv_normals_estimate, .subgroups = 1);
static const struct gpu_pass flatten = PASS("flatten", spirv_normals_flatten, .subgroups = 1);

enum { CLOUD_ROUNDS = 8, DISPATCH_CELL_LIMIT = 32768 };

/* For each cell, from timings. */
#define TREE_COST 2e3
#define NEIGHBOURS_COST 2e4
#define CLOUD_COST 2e3
#define ESTIMATE_COST 5e5

struct estimation {
    struct build *build;
    struct normals_args args;
    const struct gpu_pass *pass;
};

/* A subgroup takes some splats of one cell. */
static void record_cells(void *context, struct gpu_commands *commands, uint32_t first,
                         uint32_t count)
{
    struct estimation *work = context;
    work->args.first = first;
    work->args.count = count;
    unsigned lanes = gpu_info(work->build->job.gpu)->subgroup_lanes;
    gpu_dispatch(commands, work->pass, &work->args, divide_up(CELL_SPLATS, lanes), count);
    work->build->progress->done = (work->pass == &estimate ? 1 : 2) * work->args.cell_count + first;
}

static bool run_passes(struct estimation *work, struct error *err)
{
    struct normals_args *args = &work->args;
    struct gpu_job *job = &work->build->job;
    for (args->level = args->leaf_count; args->level > 0; args->level /= 2)
        if (!items_record(job, ITEMS(&tree, args), args->level, TREE_COST, err))
            return false;
    if (!items_record(job, ITEMS(&neighbours, args), args->cell_count, NEIGHBOURS_COST, err))
        return false;
    for (int round = 0; round < CLOUD_ROUNDS; round++) {
        const struct gpu_pass *pass = round == 0 ? &first_clouds : &wider_clouds;
        if (!items_record(job, ITEMS(pass, args), args->cell_count, CLOUD_COST, err))
            return false;
        uint64_t written = args->wider_clouds;
        args->wider_clouds = args->clouds;
        args->clouds = written;
    }
    struct gpu_work cells = {args->cell_count, ESTIMATE_COST, DISPATCH_CELL_LIMIT, record_cells,
                             work};
    work->pass = &estimate;
    if (!job_record(job, &cells, err))
        return false;
    work->pass = &flatten;
    return job_record(job, &cells, err);
}

/* Lays the working arrays out from `scratch`, and returns their end. */
static uint64_t lay_out(const struct scene_info *info, uint64_t scratch, struct normals_args *args)
{
    args->cell_count = info->chunk_count * CHUNK_CELLS;
    args->leaf_count = 1;
    while (args->leaf_count < args->cell_count)
        args->leaf_count *= 2;
    uint64_t clouds_size = sizeof(struct cloud) * args->cell_count;
    args->rough_normals = scratch;
    args->clouds = scratch + sizeof(uint64_t) * CELL_SPLATS * args->cell_count;
    args->wider_clouds = args->clouds + clouds_size;
    args->neighbours = args->wider_clouds + clouds_size;
    args->tree = args->neighbours + sizeof(uint32_t) * CELL_NEIGHBOURS * args->cell_count;
    return args->tree + 2 * sizeof(struct cell_box) * args->leaf_count;
}

static uint64_t scratch_size(const struct scene_info *info)
{
    return lay_out(info, 0, &(struct normals_args){0});
}

static uint64_t words_size(const struct scene_info *info)
{
    return sizeof(uint32_t) * CHUNK_SPLATS * info->chunk_count;
}

static uint64_t memory_needed(const struct scene_info *info, const void *key)
{
    (void)key;
    return words_size(info) + scratch_size(info) + fusion_scratch_size(info);
}

static bool build_normals(struct build *build, struct error *err)
{
    const struct scene_info *info = &build->scene->info;
    struct gpu_buffer *words = build_keep(build, words_size(info), err);
    struct gpu_buffer *scratch =
        words ? build_scratch(build, GPU_MEMORY_DEVICE, scratch_size(info), err) : NULL;
    if (!scratch)
        return false;
    ((struct estimated_normals *)build->layout)->words = words->address;
    struct estimation work = {.build = build,
                              .args = {.chunks = build->scene->chunks->address,
                                       .normals = words->address,
                                       .fused_pixel = fusion_pixel_size(info)}};
    lay_out(info, scratch->address, &work.args);
    build->progress->total = 3 * (uint64_t)work.args.cell_count; /* the depth maps are a third */
    return fusion_record(build, words->address, err) && run_passes(&work, err);
}

const struct derived_builder normals_builder = {.name = "normals",
                                                .layout_size = sizeof(struct estimated_normals),
                                                .memory = memory_needed,
                                                .build = build_normals};
