/* From a layer to output pixels: shading, background, supersampling and display. */
#pragma once

#include "renderer/image/image.h"
#include "renderer/passes/lighting.h"
#include "shaders/layout/display.h"
#include "shaders/layout/layers.h"

struct shade_job {
    const struct frame *frame;
    const struct scene_info *scene;
    const struct lighting *lighting;
    unsigned layer_kind;         /* LAYER_CAPTURED, LAYER_SHADED or LAYER_SURFACE */
    uint64_t layer;              /* `samples` times the frame's size each way */
    enum image_kind output_kind; /* any but IMAGE_DEFLATED */
    uint64_t output;
};

/* The channels of the frame's file. */
unsigned shade_channel_count(const struct frame_params *params);

/* Whether shading would only apply `display` to each sample, as blending can do itself. */
bool shade_is_display_only(const struct shade_job *job, struct display *display);

void shade_record(struct gpu_commands *commands, const struct shade_job *job);
