#include "renderer/passes/shade.h"

#include <pthread.h>

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "renderer/passes/camera_model.h"
#include "renderer/passes/ground.h"
#include "renderer/passes/lighting.h"
#include "shaders/layout/shade.h"

extern const struct spirv spirv_shade_pixels;

/* For each sample, from timings. */
#define DISPLAY_COST 100.0
#define LIGHT_COST 100.0
#define MAP_COST 700.0
#define SHADOW_COST 600.0
#define AMBIENT_COST 1000.0
#define MIRROR_COST 2000.0

static struct gpu_pass variants[SHADE_VARIANTS];

static void describe_variants(void)
{
    for (uint32_t i = 0; i < SHADE_VARIANTS; i++)
        variants[i] = (struct gpu_pass){.name = "shade.pixels",
                                        .spirv = &spirv_shade_pixels,
                                        .args_size = sizeof(struct shade_args),
                                        .variant = i,
                                        .subgroups = SHADE_SUBGROUPS};
}

static uint32_t kind_of_values(const struct frame_plan *plan)
{
    if (plan->mode->is_lit)
        return VALUES_RADIANCE;
    bool is_linear = plan->instances[0].info->header.linear_color;
    if (plan->mode->is_one_number || plan->mode->is_normal_map ||
        (plan->mode->is_captured && !is_linear))
        return VALUES_ENCODED;
    return VALUES_LINEAR;
}

struct display shade_describe_display(const struct frame_plan *plan)
{
    static const float slate[3] = {0.006F, 0.008F, 0.014F};
    const struct frame_params *params = &plan->frame->params;
    struct display display = {
        .values = kind_of_values(plan),
        .tonemap = params->tonemap,
        .background = params->background.kind,
        .gain = exp2(params->exposure),
    };
    for (int i = 0; i < 3; i++) {
        if (display.background == BACKGROUND_SLATE) {
            display.linear_backdrop[i] = slate[i];
            display.backdrop[i] = srgb_encode(slate[i]);
        } else if (display.background == BACKGROUND_COLOR) {
            display.backdrop[i] = params->background.color.rgb[i] / 255.0F;
            display.linear_backdrop[i] = srgb_decode(display.backdrop[i]);
        }
    }
    return display;
}

static void describe_camera(const struct frame *frame, double radius, struct shade_args *args)
{
    const struct frame_camera *camera = &frame->camera;
    double target_depth = 0;
    for (int i = 0; i < 3; i++) {
        double right = camera->axes[0][i] / camera->fx, down = camera->axes[1][i] / camera->fy;
        args->ray_from_pixel[0][i] = right;
        args->ray_from_pixel[1][i] = down;
        args->ray_from_pixel[2][i] = camera->axes[2][i] - camera->cx * right - camera->cy * down;
        target_depth += camera->axes[2][i] * (frame->params.target[i] - camera->eye[i]);
    }
    args->camera = camera_model_describe(camera);
    if (lens_measures_angles(camera->lens.kind))
        target_depth = v3_length(v3_sub(v3_load(frame->params.target), v3_load(camera->eye)));
    args->nearest_depth = fmax(target_depth - radius, 0);
    args->depth_range = radius;
}

static uint32_t kind_of_output(const struct frame_plan *plan, enum image_kind kind)
{
    if (kind == IMAGE_FLOAT)
        return plan->mode->is_one_number ? OUTPUT_FLOAT1 : OUTPUT_FLOAT4;
    return kind == IMAGE_RGBA16 ? OUTPUT_RGBA16 : OUTPUT_RGBA8;
}

static uint32_t choose_variant(const struct frame_plan *plan, const struct plan_layer *layer,
                               const struct shade_args *args)
{
    uint32_t variant = 0;
    if (layer->kind == LAYER_SURFACE)
        variant |= SHADE_SURFACE | args->lighting.features;
    if (plan->shows_ground || args->display.background == BACKGROUND_ENV)
        variant |= SHADE_BACKDROP | args->lighting.features;
    if (args->output_kind != OUTPUT_RGBA8 || args->samples > 1 || plan->mode->is_one_number ||
        (layer->kind == LAYER_SURFACE && args->lighting.mode != MODE_COMBINED) ||
        args->display.tonemap != TONEMAP_REINHARD)
        variant |= SHADE_GENERAL;
    if ((variant & (SHADE_SURFACE | SHADE_BACKDROP)) && args->camera.lens.kind != LENS_PINHOLE)
        variant |= SHADE_ANY_LENS;
    return variant;
}

static double sample_cost(const struct frame_plan *plan, uint32_t variant)
{
    double cost = DISPLAY_COST + (variant & FEATURE_MAP ? MAP_COST : 0) +
                  (variant & FEATURE_SHADOWS ? AMBIENT_COST : 0) +
                  (variant & FEATURE_MIRRORS ? MIRROR_COST : 0);
    for (unsigned i = 0; i < plan->light_count && (variant & (SHADE_SURFACE | SHADE_BACKDROP)); i++)
        cost += LIGHT_COST + (plan->lights[i].shadow_layer != NO_LAYER ? SHADOW_COST : 0);
    return cost;
}

struct shade_work {
    const struct gpu_pass *pass;
    struct shade_args args;
};

static void record_tile_rows(void *context, struct gpu_commands *commands, uint32_t first,
                             uint32_t count)
{
    struct shade_work *shading = context;
    shading->args.first_tile_row = first;
    gpu_dispatch(commands, shading->pass, &shading->args,
                 divide_up(shading->args.width, SHADE_TILE_WIDTH), count);
}

bool shade_record(struct gpu_job *job, const struct bound_plan *bound, enum image_kind kind,
                  uint64_t pixels, struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_variants);

    const struct frame_plan *plan = bound->plan;
    const struct plan_output *output = &plan->output;
    const struct plan_layer *layer = &plan->layers[output->layer];
    int samples = plan->frame->params.samples;
    struct shade_work shading = {
        .args = {
            .layer = bound->layers[output->layer],
            .pixels = pixels,
            .ground = ground_describe(bound),
            .display = shade_describe_display(plan),
            .width = output->image.width,
            .height = output->image.height,
            .samples = samples,
            .normal_space = plan->frame->params.normal_space,
            .output_kind = kind_of_output(plan, kind),
            .tile_height = samples > 1 ? SHADE_LOW_TILE_HEIGHT : SHADE_TILE_HEIGHT,
            .sample_count = layer->camera.width * layer->camera.height,
        }};
    struct shade_args *args = &shading.args;
    args->depths = args->layer + sizeof(GPU_VEC4) * args->sample_count;
    lighting_describe(bound, &args->lighting);
    describe_camera(plan->frame, plan->sources.info->radius, args);
    uint32_t variant = choose_variant(plan, layer, args);
    shading.pass = &variants[variant];

    uint32_t rows = divide_up(args->height, args->tile_height);
    struct gpu_work work = {.count = rows,
                            .cost = sample_cost(plan, variant) * args->sample_count / rows,
                            .record = record_tile_rows,
                            .context = &shading};
    return job_record(job, &work, err);
}
