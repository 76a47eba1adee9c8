#include "renderer/gpu/device.h"

#include <stdlib.h>

#include "renderer/base/numbers.h"
#include "renderer/gpu/pipelines.h"
#include "renderer/gpu/survey.h"

/* Compute-only families run beside one another, and beside a desktop. */
static void choose_queue_family(struct gpu *gpu, VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        const VkQueueFamilyProperties *family = &families[i];
        if (!(family->queueFlags & VK_QUEUE_COMPUTE_BIT) || family->timestampValidBits == 0)
            continue;
        if (gpu->info.queue_count > 0 && (family->queueFlags & VK_QUEUE_GRAPHICS_BIT))
            continue;
        gpu->queue_family = i;
        gpu->info.queue_count = (unsigned)min_u64(family->queueCount, QUEUE_LIMIT);
        gpu->timestamp_mask = UINT64_MAX >> (64 - family->timestampValidBits);
    }
}

static bool open_device(struct gpu *gpu, VkPhysicalDevice physical, struct error *err)
{
    choose_queue_family(gpu, physical);
    if (gpu->info.queue_count == 0)
        return error_set(err, ERROR_DEVICE, "%s has no compute queue with timestamps",
                         gpu->info.name);
    static const float priorities[QUEUE_LIMIT] = {0};
    VkDeviceQueueCreateInfo queues = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = gpu->queue_family,
                                      .queueCount = gpu->info.queue_count,
                                      .pQueuePriorities = priorities};
    gpu->lanes_vary = survey_lanes_vary(physical);
    const char *size_control_name = VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME;
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT size_control = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT,
        .subgroupSizeControl = VK_TRUE};
    VkPhysicalDeviceVulkan12Features modern = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = gpu->lanes_vary ? &size_control : NULL,
        .bufferDeviceAddress = VK_TRUE,
        .scalarBlockLayout = VK_TRUE};
    VkPhysicalDeviceFeatures features = {.shaderInt64 = VK_TRUE};
    VkDeviceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .pNext = &modern,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queues,
                                 .enabledExtensionCount = gpu->lanes_vary ? 1 : 0,
                                 .ppEnabledExtensionNames = &size_control_name,
                                 .pEnabledFeatures = &features};
    VkDevice device = VK_NULL_HANDLE;
    if (!vk_check(gpu, vkCreateDevice(physical, &create, NULL, &device), "open the device", err))
        return false;
    gpu->device = device;
    for (uint32_t i = 0; i < gpu->info.queue_count; i++) {
        vkGetDeviceQueue(device, gpu->queue_family, i, &gpu->queues[i].handle);
        pthread_mutex_init(&gpu->queues[i].lock, NULL);
    }
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    gpu->limits = properties.limits;
    vkGetPhysicalDeviceMemoryProperties(physical, &gpu->memory);
    return true;
}

struct gpu *gpu_create(const struct gpu_options *options, struct error *err)
{
    struct gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        error_out_of_memory(err);
        return NULL;
    }
    struct survey survey;
    survey_take(&survey);
    gpu->instance = survey.instance;
    gpu->reclaim = options->reclaim;
    gpu->reclaim_context = options->context;
    int chosen = survey_choose(&survey, options->device, err);
    if (chosen >= 0) {
        const struct candidate *candidate = &survey.candidates.items[chosen];
        gpu->info = candidate->info;
        /* The other half is for the training jobs that share the card. */
        gpu->info.memory_budget =
            options->memory_budget ? options->memory_budget : candidate->free_memory / 2;
        if (open_device(gpu, survey.handles[chosen], err) && pipelines_open(gpu, err))
            return gpu;
    }
    gpu_destroy(gpu);
    return NULL;
}

void gpu_destroy(struct gpu *gpu)
{
    if (!gpu)
        return;
    if (gpu->device && !gpu->hung) {
        pipelines_close(gpu);
        vkDestroyDevice(gpu->device, NULL);
    }
    if (gpu->instance && !gpu->hung)
        vkDestroyInstance(gpu->instance, NULL);
    free(gpu);
}

const struct gpu_info *gpu_info(const struct gpu *gpu)
{
    return &gpu->info;
}

bool gpu_is_lost(const struct gpu *gpu)
{
    return gpu->lost;
}
