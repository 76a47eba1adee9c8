/* From a layer to output pixels: shading, background, supersampling and display. */
#pragma once

#include "renderer/passes/pass.h"
#include "shaders/layout/display.h"

struct display shade_describe_display(const struct frame_plan *plan);

/* Writes the plan's output to the address `pixels`. `kind` is not a compressed one. */
bool shade_record(struct gpu_job *job, const struct bound_plan *bound, enum image_kind kind,
                  uint64_t pixels, struct error *err);
