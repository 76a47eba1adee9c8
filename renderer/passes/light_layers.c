#include "renderer/passes/light_layers.h"

#include "renderer/passes/camera_model.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/items.h"
#include "renderer/passes/lighting.h"
#include "renderer/passes/lighting_space.h"
#include "shaders/layout/light.h"

extern const struct spirv spirv_light_sky_table, spirv_light_sky, spirv_light_direct,
    spirv_light_sources, spirv_light_bounce, spirv_light_radiance, spirv_light_gather,
    spirv_light_gather_matte, spirv_light_smooth, spirv_light_ground_rays,
    spirv_light_ground_smooth;

#define PASS_WITH(size, step, bits)                                                                \
    {                                                                                              \
        .name = "light." #step, .spirv = &spirv_light_##step, .args_size = (size),                 \
        .variant = (bits)                                                                          \
    }
#define PASS(step, bits) PASS_WITH(offsetof(struct light_args, beams), step, bits)
#define BEAM_PASS(step, bits) PASS_WITH(sizeof(struct light_args), step, bits)

static const struct gpu_pass fill_sky_table = PASS(sky_table, 0);
static const struct gpu_pass sum_sky = BEAM_PASS(sky, 0);
static const struct gpu_pass sum_ground_sky = BEAM_PASS(sky, LIGHT_ON_GROUND);
/* By whether there is a map, and then lamps. */
static const struct gpu_pass light_directly[2][2] = {
    {PASS(direct, 0), PASS(direct, FEATURE_LAMPS)},
    {PASS(direct, FEATURE_MAP), PASS(direct, FEATURE_MAP | FEATURE_LAMPS)}};
static const struct gpu_pass average_sources = PASS(sources, 0);
static const struct gpu_pass bounce_once = PASS_WITH(sizeof(struct bounce_args), bounce, 0);
static const struct gpu_pass add_bounced = PASS(radiance, 0);
static const struct gpu_pass gather[2] = {BEAM_PASS(gather, 0), BEAM_PASS(gather, FEATURE_MAP)};
static const struct gpu_pass gather_matte = BEAM_PASS(gather_matte, 0);
static const struct gpu_pass smooth = PASS(smooth, 0);
static const struct gpu_pass trace_ground = PASS(ground_rays, 0);
static const struct gpu_pass smooth_ground = PASS(ground_smooth, 0);

enum { SKY_TABLE_BYTES = SKY_TABLE_ENTRIES * 2 * WORD };

static uint32_t patch_count(const struct bound_plan *bound)
{
    return transport_patch_count(&bound_transport(bound)->layout);
}

/* LAYER_BOUNCE holds the patches' radiance, and then these arrays of the clusters. Their radiance
 * goes back and forth between two. */
struct bounce_arrays {
    uint64_t sources, radiance[2], arriving, end;
};

static struct bounce_arrays lay_out_bounce(const struct bound_plan *bound, uint64_t address)
{
    uint64_t clusters = bound_transport(bound)->layout.cluster_count;
    struct bounce_arrays arrays;
    take_bytes(&address, (uint64_t)patch_count(bound) * WORD);
    arrays.sources = take_bytes(&address, clusters * 2 * WORD);
    arrays.radiance[0] = take_bytes(&address, clusters * WORD);
    arrays.radiance[1] = take_bytes(&address, clusters * WORD);
    arrays.arriving = take_bytes(&address, clusters * WORD);
    arrays.end = address;
    return arrays;
}

static void describe(const struct bound_plan *bound, struct light_args *args)
{
    *args = (struct light_args){.ground = ground_describe(bound),
                                .sky_table = bound_layer_of_kind(bound, LAYER_SKY),
                                .ground_masks = bound_layer_of_kind(bound, LAYER_GROUND_RAYS),
                                .beams = bound_transport(bound)->beams};
    lighting_describe(bound, &args->lighting);
    for (unsigned i = 0; i < bound->plan->instance_count; i++)
        args->overrides[i] = lighting_overrides(&bound->plan->instances[i].material);
    struct bounce_arrays arrays = lay_out_bounce(bound, args->lighting.radiance);
    args->sky_shares = args->sky_table + SKY_TABLE_BYTES;
    args->sources = arrays.sources;
    args->cluster_radiance = arrays.radiance[0];
    args->arriving = arrays.arriving;
}

static uint64_t sky_size(const struct bound_plan *bound, unsigned index)
{
    (void)index;
    return SKY_TABLE_BYTES +
           (bound->plan->scene_receives ? (uint64_t)patch_count(bound) * WORD : 0);
}

static bool sky_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                    struct error *err)
{
    (void)index;
    struct lighting lighting;
    lighting_describe(bound, &lighting);
    const uint64_t words[] = {bound->env->serial, bound->plan->scene_receives};
    return key_on_transport(bound, words, sizeof words, key, err) &&
           bytes_append(key, lighting.map.from_world, sizeof lighting.map.from_world, err);
}

static bool record_sky(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                       struct error *err)
{
    (void)index;
    struct light_args args;
    describe(bound, &args);
    uint32_t patches = bound->plan->scene_receives ? patch_count(bound) : 0;
    return items_record(job, ITEMS(&fill_sky_table, &args), SKY_TABLE_ENTRIES, 1000, err) &&
           items_record(job, ITEMS(&sum_sky, &args), patches, 25 * BEAMS, err);
}

const struct layer_pass sky_layer_pass = {
    .phase = PHASE_SHADE, .size = sky_size, .key = sky_key, .record = record_sky};

static int bounces_of(const struct frame_plan *plan)
{
    return plan->mode->is_lit ? plan->frame->params.bounces : 0;
}

static uint64_t bounce_size(const struct bound_plan *bound, unsigned index)
{
    (void)index;
    return lay_out_bounce(bound, 0).end;
}

static bool bounce_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                       struct error *err)
{
    (void)index;
    struct light_args args;
    describe(bound, &args);
    struct lighting *lighting = &args.lighting;
    for (unsigned i = 0; i < lighting->light_count; i++)
        lighting->lights[i].shadow.depths = 0;
    const float numbers[] = {bounces_of(bound->plan), lighting->features, lighting->map.intensity,
                             lighting->captured.strength};
    return key_on_transport(bound, numbers, sizeof numbers, key, err) &&
           bytes_append(key, args.overrides, bound->plan->instance_count * sizeof *args.overrides,
                        err) &&
           bytes_append(key, lighting->lights, lighting->light_count * sizeof *lighting->lights,
                        err);
}

/* The last bounce is the patches' own gathering, which reads `radiance[0]`. So the others start in
 * whichever array makes them end there. */
static bool record_bounces(struct gpu_job *job, const struct bound_plan *bound,
                           struct light_args *args, struct error *err)
{
    const struct transport *layout = &args->lighting.transport;
    struct bounce_arrays arrays = lay_out_bounce(bound, args->lighting.radiance);
    int left = bounces_of(bound->plan) - 1;
    args->cluster_radiance = arrays.radiance[left > 0 && left % 2];
    if (!items_record(job, ITEMS(&average_sources, args), layout->cluster_count,
                      200 * CLUSTER_MEMBERS, err))
        return false;
    for (; left > 0; left--) {
        struct bounce_args once = {.links = layout->cluster_links,
                                   .sources = arrays.sources,
                                   .before = arrays.radiance[left % 2],
                                   .after = arrays.radiance[(left - 1) % 2],
                                   .arriving = arrays.arriving,
                                   .cluster_count = layout->cluster_count};
        if (!items_record(job, ITEMS(&bounce_once, &once), layout->cluster_count,
                          40 * CLUSTER_LINKS, err))
            return false;
    }
    return true;
}

static bool record_bounce(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                          struct error *err)
{
    (void)index;
    struct light_args args;
    describe(bound, &args);
    uint32_t features = args.lighting.features, patches = patch_count(bound);
    int bounces = bounces_of(bound->plan);
    if (bounces == 0) { /* so that every surface sends out nothing */
        args.lighting.light_count = 0;
        features = 0;
    }
    const struct gpu_pass *direct =
        &light_directly[(features & FEATURE_MAP) != 0][(features & FEATURE_LAMPS) != 0];
    bool is_mirrored = bounces > 1 && (features & FEATURE_MIRRORS);
    return items_record(job, ITEMS(direct, &args), patches, 300 + 600 * args.lighting.light_count,
                        err) &&
           record_bounces(job, bound, &args, err) &&
           items_record(job, ITEMS(&add_bounced, &args), is_mirrored ? patches : 0, 700, err);
}

const struct layer_pass bounce_layer_pass = {
    .phase = PHASE_SHADE, .size = bounce_size, .key = bounce_key, .record = record_bounce};

/* The smoothed light, and then as much again for the light as it is gathered. */
static uint64_t ambient_size(const struct bound_plan *bound, unsigned index)
{
    (void)index;
    return 2 * sizeof(GPU_VEC4) * patch_count(bound);
}

static double widest_view_angle(const struct frame_camera *camera)
{
    return camera->lens.kind == LENS_PINHOLE ? atan(camera_farthest_corner(camera)) : M_PI;
}

static bool record_ambient(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                           struct error *err)
{
    const struct frame_camera *camera = &bound->plan->frame->camera;
    struct lighting_space space = lighting_space_of(bound);
    struct light_args args;
    describe(bound, &args);
    args.unsmoothed = bound->layers[index] + ambient_size(bound, index) / 2;
    args.is_orthographic = camera->lens.kind == LENS_ORTHOGRAPHIC;
    args.view_angle = widest_view_angle(camera);
    gpu_store_vector(args.view_axis, space_direction(&space, v3_load(camera->axes[2])));
    return items_record(job, ITEMS(&gather[bound->plan->map_shines], &args), patch_count(bound),
                        40 * BEAMS, err) &&
           items_record(job, ITEMS(&smooth, &args), patch_count(bound), 80 * PATCH_NEIGHBOURS, err);
}

const struct layer_pass ambient_layer_pass = {
    .phase = PHASE_SHADE, .size = ambient_size, .record = record_ambient};

static bool matte_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                      struct error *err)
{
    (void)index;
    return key_on_transport(bound, &bound->plan->map_shines, sizeof(bool), key, err);
}

static bool record_matte(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                         struct error *err)
{
    struct light_args args;
    describe(bound, &args);
    args.unsmoothed = bound->layers[index] + ambient_size(bound, index) / 2;
    return items_record(job, ITEMS(&gather_matte, &args), patch_count(bound), 10 * BEAMS, err) &&
           items_record(job, ITEMS(&smooth, &args), patch_count(bound), 80 * PATCH_NEIGHBOURS, err);
}

const struct layer_pass matte_layer_pass = {
    .phase = PHASE_SHADE, .size = ambient_size, .key = matte_key, .record = record_matte};

static uint64_t ground_rays_size(const struct bound_plan *bound, unsigned index)
{
    (void)bound, (void)index;
    return GROUND_POINTS * BEAM_GROUPS * WORD;
}

static bool ground_key(const struct bound_plan *bound, unsigned index, struct bytes *key,
                       struct error *err)
{
    (void)index;
    struct ground ground = ground_describe(bound);
    return key_on_transport(bound, ground.centre, sizeof ground.centre, key, err);
}

static bool record_ground_rays(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                               struct error *err)
{
    (void)index;
    struct light_args args;
    describe(bound, &args);
    return items_record(job, ITEMS(&trace_ground, &args), GROUND_POINTS * BEAM_GROUPS,
                        500 * GROUP_BEAMS * BEAM_RAYS, err);
}

const struct layer_pass ground_rays_layer_pass = {.phase = PHASE_SHADE,
                                                  .size = ground_rays_size,
                                                  .key = ground_key,
                                                  .record = record_ground_rays};

/* The smoothed shadow, and then as much again for the shadow as it is summed. */
static uint64_t ground_sky_size(const struct bound_plan *bound, unsigned index)
{
    (void)bound, (void)index;
    return 2 * GROUND_POINTS * WORD;
}

static bool record_ground_sky(struct gpu_job *job, const struct bound_plan *bound, unsigned index,
                              struct error *err)
{
    struct light_args args;
    describe(bound, &args);
    args.sky_shares = bound->layers[index] + GROUND_POINTS * WORD;
    return items_record(job, ITEMS(&sum_ground_sky, &args), GROUND_POINTS, 25 * BEAMS, err) &&
           items_record(job, ITEMS(&smooth_ground, &args), GROUND_POINTS, 2500, err);
}

const struct layer_pass ground_sky_layer_pass = {
    .phase = PHASE_SHADE, .size = ground_sky_size, .key = ground_key, .record = record_ground_sky};
