#include "renderer/passes/shade.h"

#include "renderer/base/numbers.h"
#include "renderer/base/srgb.h"
#include "renderer/passes/shadows.h"
#include "shaders/layout/shade.h"

extern const struct spirv spirv_shade_pixels;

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

static bool is_one_number(int mode)
{
    return mode > MODE_CAPTURED;
}

unsigned shade_channel_count(const struct frame_params *params)
{
    if (params->format == FORMAT_EXR || params->format == FORMAT_NPY)
        return is_one_number(params->mode) ? 1 : 4;
    return params->background.kind == BACKGROUND_TRANSPARENT ? 4 : 3;
}

static uint32_t kind_of_values(const struct shade_job *job)
{
    int mode = job->frame->params.mode;
    if (mode <= MODE_SPECULAR)
        return VALUES_RADIANCE;
    if (is_one_number(mode) || (mode == MODE_CAPTURED && !job->scene->header.linear_color))
        return VALUES_ENCODED;
    return VALUES_LINEAR;
}

static struct display describe_display(const struct shade_job *job)
{
    static const float slate[3] = {0.006F, 0.008F, 0.014F};
    const struct frame_params *params = &job->frame->params;
    struct display display = {
        .values = kind_of_values(job),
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
    const struct pinhole *camera = &frame->camera;
    double target_depth = 0;
    for (int i = 0; i < 3; i++) {
        double right = camera->axes[0][i] / camera->fx, down = camera->axes[1][i] / camera->fy;
        args->ray_from_pixel[0][i] = right;
        args->ray_from_pixel[1][i] = down;
        args->ray_from_pixel[2][i] = camera->axes[2][i] - camera->cx * right - camera->cy * down;
        target_depth += camera->axes[2][i] * (frame->params.target[i] - camera->eye[i]);
    }
    args->nearest_depth = fmax(target_depth - radius, 0);
    args->depth_range = radius;
}

static uint32_t kind_of_output(const struct shade_job *job)
{
    if (job->output_kind == IMAGE_FLOAT)
        return is_one_number(job->frame->params.mode) ? OUTPUT_FLOAT1 : OUTPUT_FLOAT4;
    return job->output_kind == IMAGE_RGBA16 ? OUTPUT_RGBA16 : OUTPUT_RGBA8;
}

static uint32_t choose_variant(const struct shade_job *job, const struct shade_args *args)
{
    uint32_t variant = 0;
    if (job->layer_kind == LAYER_SURFACE)
        variant |= SHADE_SURFACE | args->lighting.features;
    if (args->lighting.ground.drop > 0 || args->display.background == BACKGROUND_ENV)
        variant |= SHADE_BACKDROP | args->lighting.features;
    if (args->output_kind != OUTPUT_RGBA8 || args->samples > 1 ||
        is_one_number(job->frame->params.mode) || args->display.tonemap != TONEMAP_REINHARD)
        variant |= SHADE_GENERAL;
    return variant;
}

bool shade_is_display_only(const struct shade_job *job, struct display *display)
{
    *display = describe_display(job);
    struct shade_args args = {.lighting = *job->lighting,
                              .display = *display,
                              .samples = job->frame->params.samples,
                              .output_kind = kind_of_output(job)};
    bool curve_is_known = job->layer_kind != LAYER_CAPTURED || display->values == VALUES_ENCODED;
    return curve_is_known && choose_variant(job, &args) == 0;
}

void shade_record(struct gpu_commands *commands, const struct shade_job *job)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, describe_variants);

    const struct frame *frame = job->frame;
    struct shade_args args = {
        .layer = job->layer,
        .pixels = job->output,
        .lighting = *job->lighting,
        .display = describe_display(job),
        .width = frame->camera.width,
        .height = frame->camera.height,
        .samples = frame->params.samples,
        .output_kind = kind_of_output(job),
        .tile_height = frame->params.samples > 1 ? SHADE_LOW_TILE_HEIGHT : SHADE_TILE_HEIGHT,
        .splat_size = splat_size(frame, job->scene),
    };
    args.sample_count = args.width * args.height * args.samples * args.samples;
    args.depths = job->layer + sizeof(GPU_VEC4) * args.sample_count;
    describe_camera(frame, job->scene->radius, &args);
    gpu_dispatch(commands, &variants[choose_variant(job, &args)], &args,
                 divide_up(args.width, SHADE_TILE_WIDTH), divide_up(args.height, args.tile_height));
}
