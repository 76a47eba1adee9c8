#include "renderer/gpu/device.h"

bool vk_check(struct gpu *gpu, VkResult result, const char *action, struct error *err)
{
    switch (result) {
    case VK_SUCCESS:
        return true;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return error_set(err, ERROR_MEMORY, "cannot %s: the host is out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_MEMORY_MAP_FAILED:
        return error_set(err, ERROR_MEMORY, "cannot %s: the GPU is out of memory", action);
    case VK_TIMEOUT:
        gpu->hung = true;
        gpu->lost = true;
        return error_set(err, ERROR_DEVICE, "cannot %s: the device stopped answering", action);
    case VK_ERROR_DEVICE_LOST:
        gpu->lost = true;
        return error_set(err, ERROR_DEVICE, "cannot %s: the device was lost", action);
    default:
        return error_set(err, ERROR_DEVICE, "cannot %s: Vulkan error %d", action, (int)result);
    }
}
