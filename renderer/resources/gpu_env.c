#include "renderer/resources/gpu_env.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/gpu/job.h"
#include "renderer/resources/serial.h"

extern const struct spirv spirv_environment_blur, spirv_environment_diffuse,
    spirv_environment_tails, spirv_environment_lobes;

static const struct gpu_pass first_blur = {.name = "environment.first",
                                           .spirv = &spirv_environment_blur,
                                           .args_size = sizeof(struct env_filter_args),
                                           .variant = 1};
static const struct gpu_pass further_blur = {.name = "environment.blur",
                                             .spirv = &spirv_environment_blur,
                                             .args_size = sizeof(struct env_filter_args)};
static const struct gpu_pass diffuse = {.name = "environment.diffuse",
                                        .spirv = &spirv_environment_diffuse,
                                        .args_size = sizeof(struct env_filter_args)};
static const struct gpu_pass tails = {.name = "environment.tails",
                                      .spirv = &spirv_environment_tails,
                                      .args_size = sizeof(struct env_tails_args)};
static const struct gpu_pass lobes = {.name = "environment.lobes",
                                      .spirv = &spirv_environment_lobes,
                                      .args_size = sizeof(struct env_lobes_args)};

enum {
    LEAST_SIDE = 65,
    DIFFUSE_SIDE = 33,
    RAY_BLUR = 5,
    LOBE_CELLS = ENV_LOBE_SIDE * ENV_LOBE_SIDE,
    LOBE_BYTES = LOBE_CELLS * (ENV_LOBE_PARTS + 1) * 16,
    TEXEL_BYTES = 8,
    SLAB_BYTES = 16 << 20,
};
#define FILTER_COST 2000.0 /* for each texel, from timings */
/* The brightest value becomes this, near the top of a half float's range. */
#define BRIGHTEST_TEXEL 32768.0F

static double level_variance(unsigned level)
{
    return ldexp(ENV_LEAST_VARIANCE, (int)level);
}

/* The mean distance between texels, in radians. */
static double texel_pitch(struct env_level level)
{
    return sqrt(4 * M_PI) / (level.side - 1);
}

/* The sharpest level that is no sharper than the source. */
static unsigned first_level(const struct env_light *light)
{
    unsigned level = 0;
    while (sqrt(level_variance(level)) < M_PI / light->height)
        level++;
    return level;
}

/* A texel for each deviation of the blur, and an odd number, so that folds run through texels. */
static uint32_t side_for(unsigned blur, unsigned first)
{
    return max_u64((uint32_t)sqrt(4 * M_PI / level_variance(max_u64(blur, first))) | 1, LEAST_SIDE);
}

static unsigned sharpest_blur_of(unsigned level)
{
    return level == ENV_RAY_LEVEL ? RAY_BLUR : level > 0 ? level - 1 : 0;
}

static struct env_level take_level(uint32_t *count, uint32_t side)
{
    struct env_level level = {*count, side};
    *count += side * side;
    return level;
}

/* Returns the number of texels. */
static uint32_t lay_out_levels(unsigned first, struct env_level *levels)
{
    uint32_t count = 0;
    for (unsigned i = 0; i < ENV_LEVELS; i++)
        levels[i] = take_level(
            &count, i == ENV_DIFFUSE_LEVEL ? DIFFUSE_SIDE : side_for(sharpest_blur_of(i), first));
    return count;
}

/* The same. The first blur stands for those that are sharper than the source. */
static uint32_t lay_out_blurs(unsigned first, struct env_level *blurs)
{
    uint32_t count = 0;
    for (unsigned i = 0; i < ENV_BLURS; i++)
        blurs[i] = i > 0 && i <= first ? blurs[0] : take_level(&count, side_for(i, first));
    return count;
}

static bool record_level(struct gpu_job *job, const struct gpu_pass *pass, const void *args,
                         struct env_level level, struct error *err)
{
    uint32_t texels = level.side * level.side;
    if (!job_make_room(job, FILTER_COST * texels, err))
        return false;
    gpu_dispatch(job->commands, pass, args, divide_up(texels, ENV_GROUP_SIZE), 1);
    return true;
}

static bool record_blurs(struct gpu_job *job, const struct env_tails_args *blurs,
                         const struct env_light *light, struct env_filter_args args,
                         struct error *err)
{
    /* Box texels blur by a twelfth of their pitch squared, and interpolation by a sixth. */
    double variance = pow(M_PI / light->height, 2) / 4;
    unsigned first = first_level(light);
    for (unsigned i = first; i < ENV_BLURS; i++) {
        args.from = args.to;
        args.to = blurs->from[i];
        args.variance = level_variance(i) - variance - pow(texel_pitch(args.to), 2) / 6;
        if (!record_level(job, i == first ? &first_blur : &further_blur, &args, args.to, err))
            return false;
        variance = level_variance(i);
    }
    return true;
}

static bool record_levels(struct gpu_job *job, const struct environment *layout,
                          struct env_tails_args args, struct error *err)
{
    for (unsigned i = 0; i < ENV_LEVELS; i++) {
        args.to = layout->levels[i];
        args.blur = sharpest_blur_of(i);
        args.has_tail = i > 0 && i <= ENV_BLURS;
        if (i != ENV_DIFFUSE_LEVEL && !record_level(job, &tails, &args, args.to, err))
            return false;
    }
    struct env_filter_args cosine = {.texels = layout->texels,
                                     .from = layout->levels[ENV_RAY_LEVEL],
                                     .to = layout->levels[ENV_DIFFUSE_LEVEL]};
    return record_level(job, &diffuse, &cosine, cosine.to, err);
}

static bool record_filters(struct gpu_job *job, const struct environment *layout,
                           const struct env_light *light, uint64_t source, struct error *err)
{
    struct env_tails_args levels = {.texels = layout->texels};
    uint64_t size = (uint64_t)lay_out_blurs(first_level(light), levels.from) * TEXEL_BYTES;
    struct gpu_buffer *blurs = gpu_buffer_create(job->gpu, GPU_MEMORY_DEVICE, size, err);
    if (!blurs)
        return false;
    levels.blurs = blurs->address;
    struct env_filter_args args = {.texels = blurs->address,
                                   .equirectangular = source,
                                   .height = light->height,
                                   .gain = 1 / layout->texel_unit};
    bool filtered = record_blurs(job, &levels, light, args, err) &&
                    record_levels(job, layout, levels, err) && job_submit(job, err);
    gpu_buffer_destroy(blurs);
    if (filtered)
        gpu_dispatch(job->commands, &lobes, &(struct env_lobes_args){layout->lobes},
                     LOBE_CELLS / ENV_GROUP_SIZE, 1);
    return filtered;
}

/* A slab at a time, since a picture may be 512 MiB. */
static bool send_picture(struct gpu_job *job, const struct gpu_env *env, const struct env_map *map,
                         struct error *err)
{
    size_t size = (size_t)map->width * map->height * sizeof *map->texels;
    uint64_t start = env->layout.picture - env->buffer->address;
    struct gpu_buffer *staging =
        gpu_buffer_create(job->gpu, GPU_MEMORY_WRITE_ONLY, min_u64(size, SLAB_BYTES), err);
    bool sent = staging != NULL;
    for (size_t done = 0; sent && done < size; done += SLAB_BYTES) {
        size_t part = min_u64(size - done, SLAB_BYTES);
        memcpy(staging->mapped, (const uint8_t *)map->texels + done, part);
        gpu_copy(job->commands, staging, 0, env->buffer, start + done, part);
        sent = job_submit(job, err);
    }
    gpu_buffer_destroy(staging);
    return sent;
}

/* The buffer holds the lobes, the levels and the picture, in that order. */
static bool fill(struct gpu *gpu, struct gpu_env *env, const struct env_map *map,
                 const struct env_light *light, struct error *err)
{
    struct environment *layout = &env->layout;
    uint64_t texel_count = lay_out_levels(first_level(light), layout->levels);
    uint64_t picture_start = LOBE_BYTES + texel_count * TEXEL_BYTES;
    size_t picture_size = (size_t)map->width * map->height * sizeof *map->texels;
    size_t light_size = (size_t)light->width * light->height * sizeof *light->texels;
    env->buffer = gpu_buffer_create(gpu, GPU_MEMORY_DEVICE, picture_start + picture_size, err);
    if (!env->buffer)
        return false;
    layout->lobes = env->buffer->address;
    layout->texels = env->buffer->address + LOBE_BYTES;
    layout->picture = env->buffer->address + picture_start;
    layout->picture_width = map->width;
    layout->picture_height = map->height;
    layout->texel_unit = fmaxf(light->brightest, 1e-20F) / BRIGHTEST_TEXEL;

    struct job_timing timing = {0};
    struct gpu_job job = {.gpu = gpu, .timing = &timing};
    struct gpu_buffer *staging = gpu_buffer_create(gpu, GPU_MEMORY_WRITE_ONLY, light_size, err);
    job.commands = staging ? gpu_commands_create(gpu, gpu_info(gpu)->queue_count - 1, err) : NULL;
    bool ok = job.commands != NULL;
    if (ok) {
        memcpy(staging->mapped, light->texels, light_size);
        job_begin(&job);
        ok = send_picture(&job, env, map, err) &&
             record_filters(&job, layout, light, staging->address, err) && job_finish(&job, err);
    }
    gpu_commands_destroy(job.commands);
    gpu_buffer_destroy(staging);
    return ok;
}

struct gpu_env *gpu_env_create(struct gpu *gpu, const struct env_map *map, struct error *err)
{
    struct env_light *light = env_light_create(map, err);
    if (!light)
        return NULL;
    struct gpu_env *env = calloc(1, sizeof *env);
    if (!env) {
        error_out_of_memory(err);
    } else if (fill(gpu, env, map, light, err)) {
        env->serial = serial_next();
        env->sun = light->sun;
    } else {
        gpu_env_destroy(env);
        env = NULL;
    }
    free(light);
    return env;
}

void gpu_env_destroy(struct gpu_env *env)
{
    if (env)
        gpu_buffer_destroy(env->buffer);
    free(env);
}
