/* The Vulkan objects behind gpu.h, for this folder alone. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <vulkan/vulkan.h>

#include "renderer/gpu/gpu.h"

enum { QUEUE_LIMIT = 8, PIPELINE_SLOTS = 512 };

struct queue {
    VkQueue handle;
    pthread_mutex_t lock;
};

struct pipeline_slot {
    _Atomic(const struct gpu_pass *) pass;
    _Atomic(VkPipeline) pipeline;
    pthread_mutex_t building;
};

struct gpu {
    struct gpu_info info;
    VkInstance instance;
    VkDevice device;
    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceMemoryProperties memory;
    bool lanes_vary; /* pipelines must ask for info.subgroup_lanes */
    uint32_t queue_family;
    uint64_t timestamp_mask;
    struct queue queues[QUEUE_LIMIT];

    VkDescriptorSetLayout args_layout;
    VkPipelineLayout pipeline_layout;
    struct pipeline_slot pipelines[PIPELINE_SLOTS];

    bool (*reclaim)(void *context);
    void *reclaim_context;
    atomic_uint_fast64_t memory_used;
    atomic_uint awaited; /* submissions */
    atomic_bool lost;
    atomic_bool hung; /* work may still be running, so nothing that it uses can be freed */
};

/* Turns a failure into an error that says what `action` was, and notes a lost device. */
bool vk_check(struct gpu *gpu, VkResult result, const char *action, struct error *err);
