#include "renderer/gpu/buffer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "renderer/base/numbers.h"

enum {
    MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    USAGE = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
            VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
            VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
};

static const struct {
    VkMemoryPropertyFlags needed, wanted;
} memory_kinds[] = {
    [GPU_MEMORY_DEVICE] = {0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
    [GPU_MEMORY_HOST] = {MAPPABLE, VK_MEMORY_PROPERTY_HOST_CACHED_BIT},
    [GPU_MEMORY_WRITE_ONLY] = {MAPPABLE, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT},
};

/* Vulkan lists plainer and faster types first, and promises one with the needed flags. */
static uint32_t choose_type(const struct gpu *gpu, uint32_t allowed, enum gpu_memory kind)
{
    VkMemoryPropertyFlags needed = memory_kinds[kind].needed;
    VkMemoryPropertyFlags choices[] = {needed | memory_kinds[kind].wanted, needed};
    for (size_t c = 0; c < COUNT_OF(choices); c++)
        for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++)
            if ((allowed >> i & 1) &&
                (gpu->memory.memoryTypes[i].propertyFlags & choices[c]) == choices[c])
                return i;
    return 0;
}

bool gpu_memory_could_hold(const struct gpu *gpu, uint64_t size, struct error *err)
{
    return size <= gpu->info.memory_budget ||
           error_set(err, ERROR_MEMORY,
                     "it needs %" PRIu64 " MiB, and the GPU memory budget is %" PRIu64
                     " MiB (--gpu-memory)",
                     divide_up(size, MIB), gpu->info.memory_budget / MIB);
}

bool gpu_buffer_could_be(const struct gpu *gpu, uint64_t size, struct error *err)
{
    return size <= gpu->info.largest_buffer ||
           error_set(err, ERROR_MEMORY,
                     "a buffer of %" PRIu64 " MiB is past the device's limit of %" PRIu64 " MiB",
                     size / MIB, gpu->info.largest_buffer / MIB);
}

static bool charge(struct buffer *buffer, uint64_t size, struct error *err)
{
    struct gpu *gpu = buffer->gpu;
    uint_fast64_t used = gpu->memory_used;
    do {
        if (used + size > gpu->info.memory_budget)
            return error_set(err, ERROR_MEMORY,
                             "%" PRIu64 " MiB more do not fit in the GPU memory budget of %" PRIu64
                             " MiB (--gpu-memory), of which %" PRIu64 " MiB are in use",
                             divide_up(size, MIB), gpu->info.memory_budget / MIB, used / MIB);
    } while (!atomic_compare_exchange_weak(&gpu->memory_used, &used, used + size));
    buffer->charged = size;
    return true;
}

static void refund(struct buffer *buffer)
{
    buffer->gpu->memory_used -= buffer->charged;
    buffer->charged = 0;
}

static bool try_to_allocate(struct buffer *buffer, enum gpu_memory kind, struct error *err)
{
    struct gpu *gpu = buffer->gpu;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer->handle, &needs);
    if (kind == GPU_MEMORY_DEVICE && !charge(buffer, needs.size, err))
        return false;
    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocate = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .pNext = &flags,
                                     .allocationSize = needs.size,
                                     .memoryTypeIndex =
                                         choose_type(gpu, needs.memoryTypeBits, kind)};
    VkDeviceMemory memory = VK_NULL_HANDLE;
    if (!vk_check(gpu, vkAllocateMemory(gpu->device, &allocate, NULL, &memory), "allocate a buffer",
                  err)) {
        refund(buffer);
        return false;
    }
    buffer->memory = memory;
    return true;
}

static bool allocate(struct buffer *buffer, enum gpu_memory kind, struct error *err)
{
    struct gpu *gpu = buffer->gpu;
    /* Evicting others is no use to a buffer that could not fit alone. */
    if (kind == GPU_MEMORY_DEVICE && !gpu_memory_could_hold(gpu, buffer->public.size, err))
        return false;
    struct error failure = {0};
    /* Without resizable BAR, all of a card's mappable memory is about 220 MiB. */
    if (kind == GPU_MEMORY_WRITE_ONLY) {
        if (try_to_allocate(buffer, kind, &failure))
            return true;
        kind = GPU_MEMORY_HOST;
    }
    while (!try_to_allocate(buffer, kind, &failure))
        if (failure.kind != ERROR_MEMORY || !gpu->reclaim || !gpu->reclaim(gpu->reclaim_context)) {
            *err = failure;
            return false;
        }
    return true;
}

static bool open_buffer(struct buffer *buffer, enum gpu_memory kind, struct error *err)
{
    struct gpu *gpu = buffer->gpu;
    if (!gpu_buffer_could_be(gpu, buffer->public.size, err))
        return false;
    VkBufferCreateInfo create = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .size = max_u64(buffer->public.size, 16),
                                 .usage = USAGE};
    VkBuffer handle = VK_NULL_HANDLE;
    if (!vk_check(gpu, vkCreateBuffer(gpu->device, &create, NULL, &handle), "create a buffer", err))
        return false;
    buffer->handle = handle;
    if (!allocate(buffer, kind, err))
        return false;
    VkResult result = vkBindBufferMemory(gpu->device, handle, buffer->memory, 0);
    if (result == VK_SUCCESS && kind != GPU_MEMORY_DEVICE)
        result =
            vkMapMemory(gpu->device, buffer->memory, 0, VK_WHOLE_SIZE, 0, &buffer->public.mapped);
    if (!vk_check(gpu, result, "map a buffer", err))
        return false;
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = handle};
    buffer->public.address = vkGetBufferDeviceAddress(gpu->device, &address);
    return true;
}

struct gpu_buffer *gpu_buffer_create(struct gpu *gpu, enum gpu_memory memory, uint64_t size,
                                     struct error *err)
{
    struct buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer) {
        error_out_of_memory(err);
        return NULL;
    }
    buffer->gpu = gpu;
    buffer->public.size = size;
    if (open_buffer(buffer, memory, err))
        return &buffer->public;
    gpu_buffer_destroy(&buffer->public);
    return NULL;
}

void gpu_buffer_destroy(struct gpu_buffer *buffer)
{
    struct buffer *whole = (struct buffer *)buffer;
    if (!whole)
        return;
    if (!whole->gpu->hung) {
        vkDestroyBuffer(whole->gpu->device, whole->handle, NULL);
        vkFreeMemory(whole->gpu->device, whole->memory, NULL);
    }
    refund(whole);
    free(whole);
}

bool gpu_buffer_reserve(struct gpu *gpu, enum gpu_memory memory, uint64_t size,
                        struct gpu_buffer **buffer, struct error *err)
{
    if (*buffer && (*buffer)->size >= size)
        return true;
    gpu_buffer_destroy(*buffer);
    *buffer = gpu_buffer_create(gpu, memory, size, err);
    return *buffer != NULL;
}

uint64_t gpu_memory_used(const struct gpu *gpu)
{
    return gpu->memory_used;
}
