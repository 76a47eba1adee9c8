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

enum { LEAST_SIDE = 16, SIDE_LIMIT = 1024 };

/* Of a map. A usual subject then has about one splat to a pixel of its surface. */
#define PIXELS_PER_SPLAT 3.0
#define POINTS_PER_PIXEL 8.0

static uint32_t map_side(const struct scene_info *info)
{
    return fmin(fmax(sqrt(PIXELS_PER_SPLAT * info->count), LEAST_SIDE), SIDE_LIMIT);
}

static uint32_t pixel_count(const struct scene_info *info)
{
    return FUSION_VIEWS * map_side(info) * map_side(info);
}

uint64_t fusion_scratch_size(const struct scene_info *info)
{
    return (1 + 2 * (uint64_t)pixel_count(info)) * WORD;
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

bool fusion_record(struct build *build, uint64_t normals, struct error *err)
{
    const struct scene_info *info = &build->scene->info;
    struct gpu_buffer *scratch =
        build_scratch(build, GPU_MEMORY_DEVICE, fusion_scratch_size(info), err);
    if (!scratch)
        return false;
    uint32_t pixels = pixel_count(info), splats = info->chunk_count * CHUNK_SPLATS;
    struct fusion_args args = {.chunks = build->scene->chunks->address,
                               .area = scratch->address,
                               .nearness = scratch->address + WORD,
                               .slopes = scratch->address + (1 + (uint64_t)pixels) * WORD,
                               .normals = normals,
                               .pixels_per_unit = 1 / fusion_pixel_size(info),
                               .side = map_side(info),
                               .splat_count = splats,
                               .area_limit = POINTS_PER_PIXEL * pixels / FUSION_VIEWS};
    gpu_store_vector(args.centre, v3_sub(v3_load(info->centre), v3_load(info->header.origin)));
    aim_views(&args);
    struct gpu_job *job = &build->job;
    gpu_fill(job->commands, scratch, 0, args.slopes - scratch->address, 0);
    return items_record(job, ITEMS(&weigh, &args), splats, 400, err) &&
           items_record(job, ITEMS(&draw, &args), FUSION_VIEWS * splats, 1000, err) &&
           items_record(job, ITEMS(&fit, &args), pixels, 1000, err) &&
           items_record(job, ITEMS(&gather, &args), splats, 300 * FUSION_VIEWS, err);
}
