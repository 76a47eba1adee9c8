/* Injects faults into the daemon through LD_PRELOAD. Each lasts while a file of its name is in the
 * folder that FAULT_FOLDER names. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

static bool is_injected(const char *fault)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("FAULT_FOLDER"), fault);
    return access(path, F_OK) == 0;
}

const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name) */

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                          const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory)
{
    if (is_injected("no-gpu-memory"))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    return REAL(vkAllocateMemory)(device, info, callbacks, memory);
}

/* "slow-device" keeps every frame on its lane, so that a test can fill the queue at its leisure. */
VkResult vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                         uint64_t timeout)
{
    VkResult result = REAL(vkWaitForFences)(device, count, fences, all, timeout);
    while (is_injected("slow-device"))
        usleep(2000);
    if (is_injected("hung-device"))
        return VK_TIMEOUT;
    return is_injected("lost-device") ? VK_ERROR_DEVICE_LOST : result;
}

int fsync(int fd)
{
    if (!is_injected("full-disk"))
        return REAL(fsync)(fd);
    errno = ENOSPC;
    return -1;
}

/* NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name) */
