#include "renderer/passes/normals.h"

#include "renderer/base/numbers.h"
#include "shaders/layout/normals.h"

extern const struct spirv spirv_normals_tree, spirv_normals_neighbours, spirv_normals_diffuse,
    spirv_normals_estimate;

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

/* Cells to a submission: few enough that other users' frames pass between them. */
enum { GPU_SLICE = 32768, CPU_SLICE = 1024 };
enum { CLOUD_ROUNDS = 8 };

struct estimation {
    struct gpu_commands *commands;
    const struct gpu_info *device;
    struct normals_args args;
};

static void dispatch_each(struct estimation *work, const struct gpu_pass *pass, uint32_t count)
{
    gpu_dispatch(work->commands, pass, &work->args, divide_up(count, NORMALS_GROUP_SIZE), 1);
}

static bool build_tree(struct estimation *work, struct error *err)
{
    gpu_commands_begin(work->commands, false);
    for (uint32_t level = work->args.leaf_count; level > 0; level /= 2) {
        work->args.first = work->args.count = level;
        dispatch_each(work, &tree, level);
    }
    return gpu_commands_run(work->commands, err);
}

static bool spread_clouds(struct estimation *work, struct error *err)
{
    gpu_commands_begin(work->commands, false);
    for (int round = 0; round < CLOUD_ROUNDS; round++) {
        dispatch_each(work, round == 0 ? &first_clouds : &wider_clouds, work->args.cell_count);
        uint64_t written = work->args.wider_clouds;
        work->args.wider_clouds = work->args.clouds;
        work->args.clouds = written;
    }
    return gpu_commands_run(work->commands, err);
}

static void find_neighbours(struct estimation *work)
{
    dispatch_each(work, &neighbours, work->args.count);
}

static void estimate_cells(struct estimation *work)
{
    gpu_dispatch(work->commands, &estimate, &work->args,
                 divide_up(CELL_SPLATS, work->device->subgroup_lanes), work->args.count);
}

static bool run_in_slices(struct estimation *work, void (*record)(struct estimation *work),
                          struct error *err)
{
    struct normals_args *args = &work->args;
    for (args->first = 0; args->first < args->cell_count; args->first += args->count) {
        args->count =
            min_u64(work->device->is_cpu ? CPU_SLICE : GPU_SLICE, args->cell_count - args->first);
        gpu_commands_begin(work->commands, false);
        record(work);
        if (!gpu_commands_run(work->commands, err))
            return false;
    }
    return true;
}

static bool fill(struct gpu *gpu, const struct gpu_scene *scene, uint64_t normals,
                 struct error *err)
{
    struct estimation work = {.device = gpu_info(gpu),
                              .args = {.chunks = scene->chunks->address,
                                       .normals = normals,
                                       .cell_count = scene->chunk_count * CHUNK_CELLS,
                                       .leaf_count = 1}};
    struct normals_args *args = &work.args;
    while (args->leaf_count < args->cell_count)
        args->leaf_count *= 2;
    uint64_t clouds_size = sizeof(struct cloud) * args->cell_count;
    uint64_t lists_size = sizeof(uint32_t) * CELL_NEIGHBOURS * args->cell_count;
    uint64_t tree_size = 2 * sizeof(struct cell_box) * args->leaf_count;
    struct gpu_buffer *scratch =
        gpu_buffer_create(gpu, GPU_MEMORY_DEVICE, 2 * clouds_size + lists_size + tree_size, err);
    if (!scratch)
        return false;
    args->clouds = scratch->address;
    args->wider_clouds = args->clouds + clouds_size;
    args->neighbours = args->wider_clouds + clouds_size;
    args->tree = args->neighbours + lists_size;

    work.commands = gpu_commands_create(gpu, 0, err);
    bool ok = work.commands && build_tree(&work, err) &&
              run_in_slices(&work, find_neighbours, err) && spread_clouds(&work, err) &&
              run_in_slices(&work, estimate_cells, err);
    gpu_commands_destroy(work.commands);
    gpu_buffer_destroy(scratch);
    return ok;
}

struct gpu_buffer *normals_estimate(struct gpu *gpu, const struct gpu_scene *scene,
                                    struct error *err)
{
    struct gpu_buffer *normals = gpu_buffer_create(
        gpu, GPU_MEMORY_DEVICE, sizeof(uint32_t) * CHUNK_SPLATS * scene->chunk_count, err);
    if (normals && !fill(gpu, scene, normals->address, err)) {
        gpu_buffer_destroy(normals);
        return NULL;
    }
    return normals;
}
