#include "renderer/passes/fusion.h"

#include "renderer/base/numbers.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/items.h"
#include "shaders/layout/fusion.h"

extern const struct spirv spirv_fusion_weigh, spirv_fusion_draw, spirv_fusion_fit,
    spirv_fusion_gather;

#define PASS(step)                                                                                 \
    {                                                                                              \
        .name = "normals." #step, .spirv = &spirv_fusion_##step,                                   \
        .args_size = sizeof(struct fusion_args)                                                    \
    }

static const struct gpu_pass weigh = PASS(weigh), draw = PASS(draw), fit = PASS(fit),
                             gather = PASS(gather);

enum { LEAST_SIDE = 16, SIDE_LIMIT = 1024, BUDGET_DIVISOR = 8 };

/* Of a map. A usual subject then has about one splat to a pixel of its surface. */
#define PIXELS_PER_SPLAT 3.0
#define POINTS_PER_PIXEL 8.0

static uint32_t map_side(const struct scene_info *info)
{
    return fmin(fmax(sqrt(PIXELS_PER_SPLAT * info->count), LEAST_SIDE), SIDE_LIMIT);
}

static uint32_t map_pixels(const struct scene_info *info)
{
    return map_side(info) * map_side(info);
}

/* Lays the arrays for rounds of so many views out from `address`, and returns their end. */
static uint64_t lay_out(const struct scene_info *info, uint32_t views, uint64_t address,
                        struct fusion_args *args)
{
    uint64_t maps_size = (uint64_t)views * map_pixels(info) * WORD;
    uint64_t sums = views < FUSION_VIEWS ? FUSION_SUMS * info->chunk_count * CHUNK_SPLATS : 0;
    args->area = take_bytes(&address, WORD);
    args->sums = take_bytes(&address, sums * sizeof(GPU_VEC4));
    args->nearness = take_bytes(&address, maps_size);
    args->slopes = take_bytes(&address, maps_size);
    return address;
}

static uint64_t scratch_size(const struct scene_info *info, uint32_t views)
{
    return lay_out(info, views, 0, &(struct fusion_args){0});
}

uint64_t fusion_scratch_size(const struct scene_info *info)
{
    return min_u64(scratch_size(info, 1), scratch_size(info, FUSION_VIEWS));
}

/* One round is quickest. Several need sums for each splat, which in a large scene outweigh the
 * maps. The normals are the same either way. */
static uint32_t views_per_round(const struct scene_info *info, uint64_t budget)
{
    uint32_t views = FUSION_VIEWS;
    while (views > 1 && scratch_size(info, views) > budget / BUDGET_DIVISOR)
        views /= 2;
    return scratch_size(info, views) < scratch_size(info, FUSION_VIEWS) ? views : FUSION_VIEWS;
}

double fusion_pixel_size(const struct scene_info *info)
{
    return 2 * scene_casting_range(info, 0) / map_side(info);
}

static void aim_views(struct fusion_args *args)
{
    for (unsigned i = 0; i < FUSION_VIEWS; i++) {
        struct v3 to_eye = v3_on_sphere(i, FUSION_VIEWS);
        struct v3 across = v3_unit(v3_cross((struct v3){0, 1, 0}, to_eye));
        gpu_store_matrix(args->views[i], (struct m3){{across, v3_cross(to_eye, across), to_eye}});
    }
}

static bool record_round(struct gpu_job *job, const struct gpu_buffer *scratch,
                         struct fusion_args *args, struct error *err)
{
    uint32_t views = args->end_view - args->first_view;
    gpu_fill(job->commands, scratch, args->nearness - scratch->address,
             args->slopes - args->nearness, 0);
    return items_record(job, ITEMS(&draw, args), views * args->splat_count, 1000, err) &&
           items_record(job, ITEMS(&fit, args), views * args->side * args->side, 1000, err) &&
           items_record(job, ITEMS(&gather, args), args->splat_count, 300.0 * views, err);
}

bool fusion_record(struct build *build, uint64_t normals, struct error *err)
{
    const struct scene_info *info = &build->scene->info;
    struct gpu_job *job = &build->job;
    uint32_t views = views_per_round(info, gpu_info(job->gpu)->memory_budget);
    struct gpu_buffer *scratch =
        build_scratch(build, GPU_MEMORY_DEVICE, scratch_size(info, views), err);
    if (!scratch)
        return false;
    struct fusion_args args = {.chunks = build->scene->chunks->address,
                               .normals = normals,
                               .pixels_per_unit = 1 / fusion_pixel_size(info),
                               .side = map_side(info),
                               .splat_count = info->chunk_count * CHUNK_SPLATS,
                               .area_limit = POINTS_PER_PIXEL * map_pixels(info)};
    lay_out(info, views, scratch->address, &args);
    gpu_store_vector(args.centre, v3_sub(v3_load(info->centre), v3_load(info->header.origin)));
    aim_views(&args);
    gpu_fill(job->commands, scratch, 0, WORD, 0);
    bool ok = items_record(job, ITEMS(&weigh, &args), args.splat_count, 400, err);
    for (; ok && args.first_view < FUSION_VIEWS; args.first_view += views) {
        args.end_view = args.first_view + views;
        ok = record_round(job, scratch, &args, err);
    }
    return ok;
}
