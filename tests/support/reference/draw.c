#include "tests/support/reference.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#include "tests/support/reference/display.h"
#include "tests/support/reference/footprint.h"
#include "tests/support/reference/shading.h"

#define LEAST_ROUGHNESS 0.04
#define FULL_COVERAGE (1 - 1e-12)

struct seen_splat {
    uint32_t index;
    struct footprint footprint;
    struct reference_surface surface;
    struct v3 color;
};

/* Sums weighted by alpha times transmittance. */
struct sample {
    struct reference_surface surface;
    struct v3 color;
    double depth, coverage;
};

static struct reference_surface splat_material(const struct splat_header *header,
                                               const struct splat *splat,
                                               const struct frame_params *params)
{
    struct v3 display = reference_harmonics(splat, 0, (struct v3){0, 0, 1});
    struct reference_surface surface = {
        .base = {reference_decode_srgb(fmin(display.x, 1)),
                 reference_decode_srgb(fmin(display.y, 1)),
                 reference_decode_srgb(fmin(display.z, 1))},
        .roughness = params->roughness,
        .metallic = params->metallic,
    };
    if (header->has_materials) {
        surface.base = v3_from_floats(splat->base_color);
        if (!param_given(params, PARAM_ROUGHNESS))
            surface.roughness = fmax(splat->roughness, LEAST_ROUGHNESS);
        if (!param_given(params, PARAM_METALLIC))
            surface.metallic = splat->metallic;
    }
    if (param_given(params, PARAM_BASE_COLOR))
        surface.base = reference_linear_color(params->base_color);
    return surface;
}

/* False if the splat faces away and its scene does not draw those. */
static bool color_splat(const struct splat_header *header, const struct splat *splat,
                        const struct frame *frame, struct seen_splat *seen)
{
    struct m3 model = footprint_model(frame);
    struct m3 inverse = m3_inverse(model);
    struct v3 way = v3_sub(seen->footprint.position, v3_load(frame->camera.eye));
    if (frame->params.mode == MODE_CAPTURED) {
        seen->color =
            reference_harmonics(splat, header->sh_degree, v3_unit(m3_apply(inverse, way)));
        return true;
    }
    struct v3 normal = v3_unit(m3_apply(frame->params.wrong_normals ? model : m3_transpose(inverse),
                                        v3_from_floats(splat->normal)));
    if (v3_dot(normal, way) >= 0 && header->facing == FACING_CULLED)
        return false;
    if (v3_dot(normal, way) > 0 && header->facing == FACING_TURNED)
        normal = v3_scale(normal, -1);
    seen->surface = splat_material(header, splat, &frame->params);
    seen->surface.normal = normal;
    seen->color = reference_shade(&seen->surface, seen->footprint.position, frame);
    return true;
}

static int nearest_first(const void *a, const void *b)
{
    const struct seen_splat *left = a;
    const struct seen_splat *right = b;
    if (left->footprint.depth != right->footprint.depth)
        return left->footprint.depth < right->footprint.depth ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

static void blend_sample(const struct seen_splat *splat, double x, double y, struct sample *sample)
{
    double depth = 0;
    double weight = footprint_alpha(&splat->footprint, x, y, &depth) * (1 - sample->coverage);
    struct reference_surface *sum = &sample->surface;
    sum->base = v3_add(sum->base, v3_scale(splat->surface.base, weight));
    sum->normal = v3_add(sum->normal, v3_scale(splat->surface.normal, weight));
    sum->roughness += splat->surface.roughness * weight;
    sum->metallic += splat->surface.metallic * weight;
    sample->color = v3_add(sample->color, v3_scale(splat->color, weight));
    sample->depth += depth * weight;
    sample->coverage += weight;
}

static int clamp_index(double value, int count)
{
    return (int)fmin(fmax(value, 0), count);
}

/* Returns how many samples it has closed. */
static size_t blend_splat(const struct seen_splat *splat, const struct frame_camera *camera,
                          struct sample *samples)
{
    const struct footprint *f = &splat->footprint;
    int left = clamp_index(f->x - f->reach_x, camera->width);
    int right = clamp_index(f->x + f->reach_x + 1, camera->width);
    int bottom = clamp_index(f->y + f->reach_y + 1, camera->height);
    size_t closed = 0;
    for (int y = clamp_index(f->y - f->reach_y, camera->height); y < bottom; y++)
        for (int x = left; x < right; x++) {
            struct sample *sample = &samples[(size_t)y * camera->width + x];
            if (sample->coverage > FULL_COVERAGE)
                continue;
            blend_sample(splat, x + 0.5, y + 0.5, sample);
            closed += sample->coverage > FULL_COVERAGE;
        }
    return closed;
}

static void blend_cloud(const struct cloud *cloud, const struct frame *frame,
                        const struct frame_camera *camera, struct sample *samples)
{
    struct seen_splat *seen = calloc(cloud->header.count, sizeof *seen);
    cr_assert_not_null(seen);
    size_t count = 0;
    for (uint32_t i = 0; i < cloud->header.count; i++) {
        const struct splat *splat = &cloud->splats[i];
        seen[count].index = i;
        if (footprint_project(&cloud->header, splat, frame, camera, &seen[count].footprint) &&
            color_splat(&cloud->header, splat, frame, &seen[count]))
            count++;
    }
    qsort(seen, count, sizeof *seen, nearest_first);
    size_t open = (size_t)camera->width * camera->height;
    for (size_t i = 0; i < count && open > 0; i++)
        open -= blend_splat(&seen[i], camera, samples);
    free(seen);
}

/* The sample's colour times its coverage. */
static struct v3 finish_sample(const struct sample *sample, const struct frame *frame,
                               const struct frame_camera *camera, double x, double y)
{
    const struct frame_params *params = &frame->params;
    if (params->mode == MODE_DEPTH)
        return (struct v3){.x = sample->depth};
    if (params->mode == MODE_CAPTURED || params->shading == SHADING_SPLAT || sample->coverage == 0)
        return sample->color;
    struct reference_surface surface = {
        .base = v3_scale(sample->surface.base, 1 / sample->coverage),
        .normal = v3_unit(sample->surface.normal),
        .roughness = sample->surface.roughness / sample->coverage,
        .metallic = sample->surface.metallic / sample->coverage,
    };
    struct v3 ray = {(x - camera->cx) / camera->fx, (y - camera->cy) / camera->fy, 1};
    ray = m3_apply(m3_transpose(m3_load(camera->axes)), ray);
    struct v3 position =
        v3_add(v3_load(camera->eye), v3_scale(ray, sample->depth / sample->coverage));
    return v3_scale(reference_shade(&surface, position, frame), sample->coverage);
}

struct image reference_draw(const struct cloud *cloud, const struct frame *frame)
{
    const struct frame_params *params = &frame->params;
    int factor = params->samples;
    struct frame_camera camera = frame->camera;
    camera.width *= factor;
    camera.height *= factor;
    camera.fx *= factor;
    camera.fy *= factor;
    camera.cx *= factor;
    camera.cy *= factor;

    struct sample *samples = calloc((size_t)camera.width * camera.height, sizeof *samples);
    struct reference_pixel *pixels = calloc((size_t)params->width * params->height, sizeof *pixels);
    cr_assert(samples && pixels);
    blend_cloud(cloud, frame, &camera, samples);
    double share = 1.0 / (factor * factor);
    for (int y = 0; y < camera.height; y++)
        for (int x = 0; x < camera.width; x++) {
            const struct sample *sample = &samples[(size_t)y * camera.width + x];
            struct reference_pixel *pixel = &pixels[y / factor * params->width + x / factor];
            struct v3 color = finish_sample(sample, frame, &camera, x + 0.5, y + 0.5);
            pixel->color = v3_add(pixel->color, v3_scale(color, share));
            pixel->coverage += sample->coverage * share;
        }
    struct image image = reference_display(pixels, params);
    free(pixels);
    free(samples);
    return image;
}
