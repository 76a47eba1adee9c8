/* Asks Vulkan what devices there are and what they can do. */
#pragma once

#include <vulkan/vulkan.h>

#include "renderer/gpu/candidates.h"

struct survey {
    VkInstance instance; /* the caller destroys it; null where no driver is installed */
    VkPhysicalDevice handles[CANDIDATE_LIMIT];
    struct candidates candidates;
};

void survey_take(struct survey *survey);

/* `device` is as in gpu_options. Returns an index, or -1 with an error. */
int survey_choose(const struct survey *survey, const char *device, struct error *err);

/* Whether the device picks among several subgroup sizes unless a pipeline names one. */
bool survey_lanes_vary(VkPhysicalDevice device);
