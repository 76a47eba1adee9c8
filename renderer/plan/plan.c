#include "renderer/plan/plan.h"

#include <string.h>

#include "renderer/image/encode.h"
#include "renderer/plan/instances.h"
#include "renderer/plan/lights.h"

/* If any of `layers` does, all are splatted with them, and so find one G-buffer in the cache. */
static bool needs_normals(const struct frame_plan *plan)
{
    for (int mode = 0; mode < MODE_LIMIT && !plan->mode->is_captured; mode++)
        if (plan->frame->params.layers >> mode & 1 && modes[mode].needs_normals)
            return true;
    return plan->mode->needs_normals;
}

static void ask_for_normals(struct frame_plan *plan)
{
    for (unsigned i = 0; i < plan->instance_count && needs_normals(plan); i++)
        plan->instances[i].needs[DERIVED_NORMALS] = !plan->instances[i].info->header.has_normals;
}

static struct frame_camera supersampled_camera(const struct frame *frame)
{
    struct frame_camera camera = frame->camera;
    int samples = frame->params.samples;
    camera.width *= samples;
    camera.height *= samples;
    camera.fx *= samples;
    camera.fy *= samples;
    camera.cx *= samples;
    camera.cy *= samples;
    return camera;
}

static unsigned add_camera_layer(struct frame_plan *plan)
{
    struct plan_layer layer = {.kind = LAYER_SURFACE, .camera = supersampled_camera(plan->frame)};
    if (plan->mode->is_captured) {
        layer.kind = LAYER_CAPTURED;
    } else if (plan->mode->is_object) {
        layer.kind = LAYER_NUMBERS;
    } else if (mode_shades_splats(&plan->frame->params)) {
        layer.kind = LAYER_SHADED;
        layer.inputs = (1U << plan->layer_count) - 1;
    }
    return frame_plan_add_layer(plan, layer);
}

/* Blending knows one tone curve, and no backdrop but a plain colour. */
static bool blending_can_display(const struct frame_plan *plan, const struct plan_layer *layer)
{
    const struct frame_params *params = &plan->frame->params;
    bool is_linear = plan->sources.info->header.linear_color;
    return (layer->kind == LAYER_SHADED || (layer->kind == LAYER_CAPTURED && !is_linear)) &&
           params->samples == 1 && params->tonemap == TONEMAP_REINHARD &&
           params->background.kind != BACKGROUND_ENV && !plan->shows_ground;
}

static void plan_output(struct frame_plan *plan, unsigned layer, bool on_cpu)
{
    const struct frame *frame = plan->frame;
    enum image_kind kind = image_kind_needed(&frame->params, on_cpu);
    bool is_8_bits_on_device = kind == IMAGE_DEFLATED || kind == IMAGE_JPEG_SCAN;
    plan->output = (struct plan_output){
        .layer = layer,
        /* Blending writes block by block, which only device memory takes well. */
        .is_its_layer = is_8_bits_on_device && blending_can_display(plan, &plan->layers[layer]),
        .image = {.kind = kind,
                  .width = frame->camera.width,
                  .height = frame->camera.height,
                  .channels = frame_channel_count(frame),
                  .quality = frame->params.quality},
    };
}

void frame_plan_make(const struct frame *frame, const struct plan_sources *sources,
                     struct frame_plan *plan)
{
    memset(plan, 0, offsetof(struct frame_plan, instances));
    plan->sources = *sources;
    plan->frame = frame;
    plan->mode = &modes[frame->params.mode];
    plan_instances(plan);
    ask_for_normals(plan);
    plan_lights(plan, sources->sun);
    plan_output(plan, add_camera_layer(plan), sources->on_cpu);
}

/* A plan with a captured map gains layers once that is fitted. */
static bool only_shades(const struct frame_plan *plan, unsigned kind)
{
    return plan->layer_count == 1 && plan->layers[0].kind == kind && !plan->map_is_captured;
}

/* A ground needs the transport, which the job that it would join does not hold. */
bool frame_plan_only_shades_captured(const struct frame_plan *plan)
{
    return only_shades(plan, LAYER_CAPTURED) && !plan->output.is_its_layer && !plan->shows_ground;
}

/* A G-buffer leaves out the splats that are culled for facing away, and a captured picture does
 * not. */
bool frame_plan_can_carry_captured(const struct frame_plan *plan)
{
    bool can = only_shades(plan, LAYER_SURFACE) && !plan->mode->is_lit &&
               !plan->mode->is_estimated && !plan->scene_receives;
    for (unsigned i = 0; can && i < plan->instance_count; i++)
        can = plan->instances[i].info->header.facing != FACING_CULLED;
    return can;
}

int frame_plan_splatting(const struct frame_plan *plan)
{
    /* What a mode can change in a G-buffer, a bit each. */
    enum { SHADOWS = 1, SEEN_COLORS = 2, HIGHLIGHTS = 4, OBJECT_MATERIALS = 8, SURFACES = 16 };
    if (frame_plan_only_shades_captured(plan))
        return 1; /* as for the G-buffers that can carry it */
    if (plan->layers[plan->output.layer].kind != LAYER_SURFACE)
        return 1 + SURFACES + plan->frame->params.mode;
    int traits = (plan->scene_receives ? SHADOWS : 0) | (plan->takes_light_out ? SEEN_COLORS : 0) |
                 (plan->keeps_highlights ? HIGHLIGHTS : 0);
    for (unsigned i = 1; i < plan->instance_count; i++)
        traits |= plan->instances[i].needs[DERIVED_MATERIALS] ? OBJECT_MATERIALS : 0;
    return 1 + traits;
}

bool frame_plans_differ_only_in_shading(const struct frame_plan *a, const struct frame_plan *b)
{
    bool are_alike = only_shades(a, LAYER_SURFACE) && only_shades(b, LAYER_SURFACE);
    for (unsigned i = 0; are_alike && i < a->instance_count; i++)
        are_alike =
            memcmp(a->instances[i].needs, b->instances[i].needs, sizeof a->instances[i].needs) == 0;
    return are_alike;
}
