/* From a transport's surface to what each part of it sees. */
#include "renderer/passes/transport.h"

#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/items.h"
#include "renderer/passes/transport_work.h"

extern const struct spirv spirv_transport_clusters, spirv_transport_rays, spirv_transport_openness,
    spirv_transport_neighbours, spirv_transport_cluster_links, spirv_transport_heights,
    spirv_transport_tables;

static const struct gpu_pass form_clusters = TRANSPORT_PASS(clusters, 0);
static const struct gpu_pass first_rays = TRANSPORT_PASS(rays, RAYS_FIRST);
static const struct gpu_pass other_rays = TRANSPORT_PASS(rays, RAYS_OTHERS);
static const struct gpu_pass sum_openness = TRANSPORT_PASS(openness, 0);
static const struct gpu_pass find_neighbours = TRANSPORT_PASS(neighbours, 0);
static const struct gpu_pass link_clusters = TRANSPORT_PASS(cluster_links, 0);
static const struct gpu_pass count_heights = TRANSPORT_PASS(heights, 0);
static const struct gpu_pass fill_tables = TRANSPORT_PASS(tables, 0);

enum { CELLS_PER_BRICK = 5 };

#define RAY_COST 2000.0
/* The subject's base is where its surfels end, going down from the height that this share of them
 * lies under. Stray splats below it are cut off by a layer this much emptier than that one. */
#define BASE_SHARE 0.002
#define BASE_THINNING 0.1

/* Lays the arrays of the patches out from `address`, and returns their end. */
static uint64_t lay_out(struct transport *layout, uint64_t address)
{
    uint64_t patches = transport_patch_count(layout);
    uint64_t clusters = min_u64(patches, CLUSTER_LIMIT) + 1;
    layout->patch_clusters = take_bytes(&address, patches * WORD);
    layout->members = take_bytes(&address, clusters * CLUSTER_MEMBERS * WORD);
    layout->cluster_links = take_bytes(&address, clusters * CLUSTER_LINKS * WORD);
    layout->masks = take_bytes(&address, patches * BEAM_GROUPS * WORD);
    layout->links = take_bytes(&address, patches * BEAM_GROUPS * 4 * WORD);
    layout->openness = take_bytes(&address, patches * WORD);
    layout->neighbours = take_bytes(&address, patches * PATCH_NEIGHBOURS * WORD);
    layout->albedos = take_bytes(&address, ALBEDO_SIDE * ALBEDO_SIDE * sizeof(GPU_VEC4));
    return address;
}

uint64_t transport_build_memory(uint64_t splats)
{
    struct transport layout = {.cell_count = CELLS_PER_BRICK * transport_brick_budget(splats)};
    return lay_out(&layout, 0) * 5 / 4 + 2 * WORD * splats;
}

/* Clusters grow until their numbers fit a link. */
static bool make_clusters(struct transport_work *work, struct error *err)
{
    struct transport *layout = &work->args.transport;
    for (work->args.cluster_shift = 1;; work->args.cluster_shift++) {
        uint64_t side = 1U << work->args.cluster_shift, blocks = 1;
        for (int i = 0; i < 3; i++)
            blocks *= divide_up(layout->size[i], side);
        transport_clear_results(work);
        const uint32_t *counts =
            transport_run(work, &form_clusters, 6 * blocks, 40.0 * side * side * side, err)
                ? transport_read_results(work, err)
                : NULL;
        if (!counts)
            return false;
        layout->cluster_count = counts[COUNT_CLUSTERS] + 1;
        if (counts[COUNT_CLUSTERS] <= CLUSTER_LIMIT)
            return true;
    }
}

static bool trace_rays(struct transport_work *work, const struct gpu_pass *rays, unsigned percent,
                       struct error *err)
{
    uint64_t patches = transport_patch_count(&work->args.transport);
    /* On a card each slice ends by waiting for its longest item, so items are kept short. */
    uint32_t beams = gpu_info(work->build->job.gpu)->is_cpu ? GROUP_BEAMS : 1;
    work->args.item_beams = beams;
    uint64_t items = round_up(patches, ITEM_GROUP_SIZE) * (BEAMS / beams);
    return transport_run_until(work, rays, items, beams * RAY_COST, percent, err) &&
           transport_run(work, &sum_openness, work->args.transport.cell_count, 60 * BEAMS, err) &&
           transport_run(work, &find_neighbours, patches, 4000, err);
}

static bool trace_patches(struct transport_work *work, struct error *err)
{
    const struct transport *layout = &work->args.transport;
    uint64_t patches = transport_patch_count(layout);
    struct gpu_buffer *first_masks = transport_zeros(work, patches * BEAM_GROUPS * WORD, err);
    if (!first_masks)
        return false;
    work->args.first_masks = first_masks->address;
    return trace_rays(work, &first_rays, AFTER_FIRST_RAYS, err) &&
           trace_rays(work, &other_rays, AFTER_OTHER_RAYS, err) &&
           transport_run_until(work, &link_clusters,
                               (uint64_t)layout->cluster_count * CLUSTER_LINKS, 100 * BEAMS,
                               AFTER_LINKS, err);
}

static bool find_floor(struct transport_work *work, struct error *err)
{
    uint32_t surfels = work->args.transport.surfel_count;
    gpu_store_vector(work->args.up, v3_load(work->key.upright[1]));
    transport_clear_results(work);
    const uint32_t *results = transport_run(work, &count_heights, surfels, 60, err)
                                  ? transport_read_results(work, err)
                                  : NULL;
    if (!results)
        return false;
    const uint32_t *counts = results + COUNTERS;
    int bin = 0;
    for (uint64_t below = counts[0]; below < BASE_SHARE * surfels; below += counts[bin])
        bin++;
    double least = BASE_THINNING * counts[bin];
    while (bin >= 2 && counts[bin - 1] + counts[bin - 2] > 2 * least)
        bin -= counts[bin - 1] > least ? 1 : 2;
    work->result->floor = surfels > 0 ? (bin - HEIGHT_BINS / 2.0) / HEIGHT_BIN_STEPS : 0;
    return true;
}

static bool make_tables(struct transport_work *work, struct error *err)
{
    const uint32_t *results = transport_run(work, &fill_tables, ALBEDO_SIDE * ALBEDO_SIDE, 2e4, err)
                                  ? transport_read_results(work, err)
                                  : NULL;
    if (results)
        memcpy(&work->result->beams, results + COUNTERS, sizeof work->result->beams);
    return results != NULL;
}

/* Casters lie in the grid, and within range of the subject but for their own reach. Objects need
 * not be. */
static double bounding_radius(const struct transport_work *work)
{
    struct v3 middle = v3_scale(transport_extent(&work->args.transport), 0.5);
    if (work->scene_count > 1)
        return v3_length(middle);
    double range = 1.1 * work->key.range * work->result->voxels_per_unit + BRICK_SIDE;
    return fmin(v3_length(middle), range + v3_length(v3_sub(work->result->subject, middle)));
}

bool transport_build_of(struct build *build, const struct transport_key *key,
                        const struct casting_scene *scenes, unsigned count, double voxels_per_unit,
                        struct error *err)
{
    struct transport_work work = {.build = build,
                                  .key = *key,
                                  .scenes = scenes,
                                  .scene_count = count,
                                  .preferred_scale = voxels_per_unit};
    if (!transport_work_open(&work, err) || !transport_find_surface(&work, err))
        return false;
    struct transport *layout = &work.args.transport;
    struct gpu_buffer *patches = build_keep(build, lay_out(layout, 0), err);
    if (!patches)
        return false;
    lay_out(layout, patches->address);
    gpu_fill(build->job.commands, patches, 0, layout->openness - patches->address, 0);
    if (!make_clusters(&work, err) || !trace_patches(&work, err) || !find_floor(&work, err) ||
        !make_tables(&work, err))
        return false;
    work.result->layout = *layout;
    work.result->radius = bounding_radius(&work);
    return true;
}

static uint64_t memory_needed(const struct scene_info *info, const void *key)
{
    (void)key;
    return transport_build_memory(info->count);
}

static bool build_transport(struct build *build, struct error *err)
{
    struct casting_scene scene = casting_scene_alone(build->scene, build->earlier, build->key);
    return transport_build_of(build, build->key, &scene, 1, 0, err);
}

const struct derived_builder transport_builder = {.name = "light",
                                                  .layout_size = sizeof(struct prepared_transport),
                                                  .memory = memory_needed,
                                                  .build = build_transport};
