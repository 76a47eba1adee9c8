/* Injects faults into the daemon through LD_PRELOAD. Each lasts while a file of its name is in the
 * folder that FAULT_FOLDER names. */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/statvfs.h>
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

int fstatvfs(int fd, struct statvfs *disk)
{
    int result = REAL(fstatvfs)(fd, disk);
    if (result == 0 && is_injected("two-inodes"))
        disk->f_files = disk->f_favail = 2;
    return result;
}

/* With "full-mappable-heap" a CPU device looks like a card without resizable BAR: its one memory
 * type becomes these three, and the last has no room. */
enum { TYPE_DEVICE, TYPE_HOST, TYPE_MAPPED_DEVICE, TYPE_COUNT };
static bool has_three_types;

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice device,
                                         VkPhysicalDeviceMemoryProperties *memory)
{
    REAL(vkGetPhysicalDeviceMemoryProperties)(device, memory);
    if (memory->memoryTypeCount > 1 || !is_injected("full-mappable-heap"))
        return;
    has_three_types = true;
    VkMemoryPropertyFlags all = memory->memoryTypes[0].propertyFlags,
                          local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    memory->memoryTypeCount = TYPE_COUNT;
    memory->memoryTypes[TYPE_DEVICE] = (VkMemoryType){local, 0};
    memory->memoryTypes[TYPE_HOST] = (VkMemoryType){all & ~local, 0};
    memory->memoryTypes[TYPE_MAPPED_DEVICE] = (VkMemoryType){all, 0};
}

void vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer, VkMemoryRequirements *needs)
{
    REAL(vkGetBufferMemoryRequirements)(device, buffer, needs);
    if (has_three_types)
        needs->memoryTypeBits = (1U << TYPE_COUNT) - 1;
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                          const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory)
{
    if (is_injected("no-gpu-memory") ||
        (has_three_types && info->memoryTypeIndex == TYPE_MAPPED_DEVICE))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkMemoryAllocateInfo real = *info;
    real.memoryTypeIndex = has_three_types ? 0 : info->memoryTypeIndex;
    return REAL(vkAllocateMemory)(device, &real, callbacks, memory);
}

/* "slow-device" keeps every frame in its turn, so that a test can fill the queue at its leisure. */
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
