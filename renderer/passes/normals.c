#include "renderer/passes/normals.h"

#include "renderer/base/numbers.h"
#include "shaders/layout/normals.h"

extern const struct spirv spirv_normals_tree, spirv_normals_neighbours, spirv_normals_estimate;

static const struct gpu_pass tree = {
    .name = "normals.tree", .spirv = &spirv_normals_tree, .args_size = sizeof(struct normals_args)};
static const struct gpu_pass neighbours = {.name = "normals.neighbours",
                                           .spirv = &spirv_normals_neighbours,
                                           .args_size = sizeof(struct normals_args)};
static const struct gpu_pass estimate = {.name = "normals.estimate",
                                         .spirv = &spirv_normals_estimate,
                                         .subgroups = 1,
                                         .args_size = sizeof(struct normals_args)};

/* Cells to a submission: few enough that other users' frames pass between them. */
enum { GPU_SLICE = 32768, CPU_SLICE = 1024 };

static bool build_tree(struct gpu_commands *commands, struct normals_args args, struct error *err)
{
    gpu_commands_begin(commands, false);
    for (args.first = args.leaf_count; args.first > 0; args.first /= 2) {
        args.count = args.first;
        gpu_dispatch(commands, &tree, &args, divide_up(args.count, NORMALS_GROUP_SIZE), 1);
    }
    return gpu_commands_run(commands, err);
}

static bool estimate_cells(struct gpu_commands *commands, struct normals_args args, uint32_t slice,
                           uint32_t parts, struct error *err)
{
    for (args.first = 0; args.first < args.cell_count; args.first += slice) {
        args.count = min_u64(slice, args.cell_count - args.first);
        gpu_commands_begin(commands, false);
        gpu_dispatch(commands, &neighbours, &args, divide_up(args.count, NORMALS_GROUP_SIZE), 1);
        gpu_dispatch(commands, &estimate, &args, parts, args.count);
        if (!gpu_commands_run(commands, err))
            return false;
    }
    return true;
}

struct gpu_buffer *normals_estimate(struct gpu *gpu, const struct gpu_scene *scene,
                                    struct error *err)
{
    struct normals_args args = {.chunks = scene->chunks->address,
                                .cell_count = scene->chunk_count * CHUNK_CELLS,
                                .leaf_count = 1};
    while (args.leaf_count < args.cell_count)
        args.leaf_count *= 2;
    uint32_t slice = gpu_info(gpu)->is_cpu ? CPU_SLICE : GPU_SLICE;
    uint64_t tree_size = 2 * sizeof(struct cell_box) * args.leaf_count;
    uint64_t lists_size = min_u64(slice, args.cell_count) * CELL_NEIGHBOURS * sizeof(uint32_t);
    uint64_t normals_size = sizeof(uint32_t) * CELL_SPLATS * args.cell_count;

    struct gpu_buffer *normals = gpu_buffer_create(gpu, GPU_MEMORY_DEVICE, normals_size, err);
    struct gpu_buffer *scratch =
        normals ? gpu_buffer_create(gpu, GPU_MEMORY_DEVICE, tree_size + lists_size, err) : NULL;
    struct gpu_commands *commands = scratch ? gpu_commands_create(gpu, 0, err) : NULL;
    if (commands) {
        args.normals = normals->address;
        args.tree = scratch->address;
        args.neighbours = scratch->address + tree_size;
    }
    if (!commands || !build_tree(commands, args, err) ||
        !estimate_cells(commands, args, slice,
                        divide_up(CELL_SPLATS, gpu_info(gpu)->subgroup_lanes), err)) {
        gpu_buffer_destroy(normals);
        normals = NULL;
    }
    gpu_commands_destroy(commands);
    gpu_buffer_destroy(scratch);
    return normals;
}
