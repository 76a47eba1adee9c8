/* One pipeline for each pass, built on first use. All share one layout: a block of arguments. */
#pragma once

#include "renderer/gpu/device.h"

bool pipelines_open(struct gpu *gpu, struct error *err);
void pipelines_close(struct gpu *gpu);

/* Thread safe; different passes build side by side. Returns a null handle on failure. */
VkPipeline pipeline_of(struct gpu *gpu, const struct gpu_pass *pass, struct error *err);
