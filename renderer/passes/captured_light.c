#include "renderer/passes/captured_light.h"

#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/passes/gpu_vectors.h"
#include "renderer/passes/items.h"
#include "renderer/passes/transport_work.h"

extern const struct spirv spirv_capture_colors, spirv_capture_cluster_colors, spirv_capture_samples,
    spirv_capture_sun_trials, spirv_capture_patches, spirv_capture_albedos, spirv_capture_spread;

#define PASS(step, bits)                                                                           \
    {                                                                                              \
        .name = "capture." #step, .spirv = &spirv_capture_##step,                                  \
        .args_size = sizeof(struct captured_build_args), .variant = (bits)                         \
    }

static const struct gpu_pass find_colors = PASS(colors, 0);
static const struct gpu_pass average_colors = PASS(cluster_colors, 0);
static const struct gpu_pass draw_samples = PASS(samples, SAMPLES_DRAW);
static const struct gpu_pass write_samples = PASS(samples, SAMPLES_WRITE);
static const struct gpu_pass trace_trials = PASS(sun_trials, 0);
static const struct gpu_pass light_patches = PASS(patches, 0);
static const struct gpu_pass find_albedos = PASS(albedos, 0);
static const struct gpu_pass spread_albedos = PASS(spread, 0);

enum {
    SAMPLE_BYTES = LIGHT_SAMPLES * sizeof(struct light_sample),
    SUNLIT_BYTES = LIGHT_SAMPLES * WORD,
    SPREAD_ROUNDS = 8,
    BYTES_PER_PATCH = 64,
    PATCHES_PER_BRICK = 10,
};

struct capture_work {
    struct build *build;
    const struct prepared_transport *transport;
    struct prepared_capture *result;
    uint32_t patch_count;
    struct gpu_buffer *scratch;  /* starts with the samples, then `sunlit` */
    struct gpu_buffer *readback; /* holds whichever of those was read last */
    struct captured_build_args args;
};

static bool run(struct capture_work *work, const struct gpu_pass *pass, uint32_t count, double cost,
                struct error *err)
{
    return items_record(&work->build->job, ITEMS(pass, &work->args), count, cost, err);
}

static const void *read_back(struct capture_work *work, uint64_t size, uint64_t offset,
                             struct error *err)
{
    gpu_copy(work->build->job.commands, work->scratch, offset, work->readback, 0, size);
    return job_submit(&work->build->job, err) ? work->readback->mapped : NULL;
}

static uint64_t lay_out_scratch(struct capture_work *work, uint64_t address)
{
    struct captured_build_args *args = &work->args;
    args->samples = take_bytes(&address, SAMPLE_BYTES);
    args->sunlit = take_bytes(&address, SUNLIT_BYTES);
    args->colors = take_bytes(&address, (uint64_t)work->patch_count * WORD);
    args->cluster_colors = take_bytes(&address, (uint64_t)args->transport.cluster_count * WORD);
    args->unsmoothed = take_bytes(&address, (uint64_t)work->patch_count * 2 * WORD);
    args->unspread = take_bytes(&address, work->patch_count * sizeof(GPU_VEC4));
    args->spread = take_bytes(&address, work->patch_count * sizeof(GPU_VEC4));
    return address;
}

static const struct light_sample *take_samples(struct capture_work *work, struct error *err)
{
    work->scratch = build_scratch(work->build, GPU_MEMORY_DEVICE, lay_out_scratch(work, 0), err);
    work->readback =
        work->scratch ? build_scratch(work->build, GPU_MEMORY_HOST, SAMPLE_BYTES, err) : NULL;
    if (!work->readback)
        return NULL;
    lay_out_scratch(work, work->scratch->address);
    gpu_fill(work->build->job.commands, work->scratch, 0, SAMPLE_BYTES, 0);
    bool taken = run(work, &find_colors, work->patch_count, 600, err) &&
                 run(work, &average_colors, work->args.transport.cluster_count, 500, err) &&
                 run(work, &draw_samples, work->patch_count, 20 * BEAMS, err) &&
                 run(work, &write_samples, work->patch_count, 5 * BEAMS, err);
    return taken ? read_back(work, SAMPLE_BYTES, 0, err) : NULL;
}

static const uint32_t *trace_sun(void *context, const struct v3 directions[SUN_TRIALS],
                                 struct error *err)
{
    struct capture_work *work = context;
    for (int i = 0; i < SUN_TRIALS; i++)
        gpu_store_vector(work->args.trials[i], directions[i]);
    work->build->progress->done++;
    gpu_fill(work->build->job.commands, work->scratch, SAMPLE_BYTES, SUNLIT_BYTES, 0);
    return run(work, &trace_trials, LIGHT_SAMPLES * SUN_TRIALS, 3000, err)
               ? read_back(work, SUNLIT_BYTES, SAMPLE_BYTES, err)
               : NULL;
}

static bool fit(struct capture_work *work, struct error *err)
{
    const struct light_sample *samples = take_samples(work, err);
    if (!samples)
        return false;
    struct evidence *evidence = malloc(sizeof *evidence);
    if (!evidence)
        return error_out_of_memory(err);
    evidence_gather(samples, &work->transport->beams, evidence);
    bool fitted = light_fit(evidence, trace_sun, work, &work->result->fitted, err);
    free(evidence);
    return fitted;
}

/* The sky's light on a surface, in the terms of captured_sky() (Ramamoorthi and Hanrahan 2001). */
static void add_to_harmonics(float sky[SKY_HARMONICS], struct v3 d, double radiance)
{
    const double terms[SKY_HARMONICS] = {1,
                                         2 * d.x,
                                         2 * d.y,
                                         2 * d.z,
                                         3.75 * d.x * d.y,
                                         3.75 * d.y * d.z,
                                         3.75 * d.z * d.x,
                                         0.9375 * (d.x * d.x - d.y * d.y),
                                         0.3125 * (3 * d.z * d.z - 1)};
    for (int i = 0; i < SKY_HARMONICS; i++)
        sky[i] += (float)(terms[i] * radiance / (2 * BEAMS));
}

static void describe_light(struct capture_work *work)
{
    const struct fitted_light *fitted = &work->result->fitted;
    struct captured_light *light = &work->args.light;
    for (int beam = 0; beam < BEAMS; beam++)
        for (int side = 0; side < 2; side++) {
            const float *axis = work->args.beams.axes[beam];
            struct v3 direction = v3_scale((struct v3){axis[0], axis[1], axis[2]}, 1 - 2 * side);
            work->args.sky_along[beam][side] = fitted_sky_along(fitted, direction);
            add_to_harmonics(light->sky, direction, work->args.sky_along[beam][side]);
        }
    gpu_store_vector(light->sun_direction, fitted->sun_direction);
    memcpy(light->sun, fitted->sun, sizeof light->sun);
    memcpy(light->tint, fitted->tint, sizeof light->tint);
    light->fill = fitted->fill;
    work->args.sun_deviation = fitted->sun_deviation;
}

static bool light_every_patch(struct capture_work *work, struct error *err)
{
    describe_light(work);
    struct gpu_buffer *patches = build_keep(work->build, work->patch_count * sizeof(GPU_VEC4), err);
    if (!patches)
        return false;
    work->args.light.patches = patches->address;
    work->result->layout = work->args.light;
    bool lit = run(work, &light_patches, work->patch_count, 60 * BEAMS, err) &&
               run(work, &find_albedos, work->patch_count, 800, err);
    for (int round = 0; lit && round < SPREAD_ROUNDS; round++) {
        uint64_t written = work->args.spread;
        work->args.spread = work->args.unspread;
        work->args.unspread = written;
        lit = run(work, &spread_albedos, work->patch_count, 400, err);
    }
    return lit;
}

static uint64_t memory_needed(const struct scene_info *info, const void *key)
{
    (void)key;
    return (uint64_t)transport_brick_budget(info->count) * PATCHES_PER_BRICK * BYTES_PER_PATCH;
}

static bool build_captured_light(struct build *build, struct error *err)
{
    const struct prepared_transport *transport = build->earlier[DERIVED_TRANSPORT]->layout;
    struct capture_work work = {
        .build = build,
        .transport = transport,
        .result = build->layout,
        .patch_count = transport_patch_count(&transport->layout),
        .args = {.transport = transport->layout, .beams = transport->beams}};
    const struct transport_key *key = build->key;
    work.result->upright = m3_load(key->upright);
    gpu_store_vector(work.args.up, work.result->upright.rows[1]);
    build->progress->total = SUN_ROUNDS + 1;
    return fit(&work, err) && light_every_patch(&work, err);
}

const struct derived_builder captured_light_builder = {.name = "light",
                                                       .layout_size =
                                                           sizeof(struct prepared_capture),
                                                       .memory = memory_needed,
                                                       .build = build_captured_light};
