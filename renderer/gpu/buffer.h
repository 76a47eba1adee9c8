#pragma once

#include "renderer/gpu/device.h"

struct buffer {
    struct gpu_buffer public; /* first, so that either pointer gives the other */
    struct gpu *gpu;
    VkBuffer handle;
    VkDeviceMemory memory;
    uint64_t charged; /* against the budget */
};

static inline VkBuffer buffer_handle(const struct gpu_buffer *buffer)
{
    return ((const struct buffer *)buffer)->handle;
}
