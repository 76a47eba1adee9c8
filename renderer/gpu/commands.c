#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/bytes.h"
#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/gpu/buffer.h"
#include "renderer/gpu/pipelines.h"

enum {
    ARGS_BLOCK_SIZE = 256 << 10,
    TIMESTAMP_BLOCK_SIZE = 64,
    /* Submissions take milliseconds on a GPU; a CPU device may really need minutes. */
    GPU_DEADLINE_SECONDS = 30,
    CPU_DEADLINE_SECONDS = 1800,
    WATCH_MS = 2, /* most frames take less */
};

struct command_kind {
    VkPipelineStageFlags stages;
    VkAccessFlags reads, writes;
};

static const struct command_kind direct_dispatch = {
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT};
static const struct command_kind indirect_dispatch = {
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_DRAW_INDIRECT_BIT,
    VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_INDIRECT_COMMAND_READ_BIT, VK_ACCESS_SHADER_WRITE_BIT};
static const struct command_kind transfer = {
    VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};
static const struct command_kind host_read = {VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT,
                                              0};

struct args_block {
    struct gpu_buffer *buffer;
    VkDescriptorPool descriptors;
    VkDescriptorSet set;
};

struct gpu_commands {
    struct gpu *gpu;
    struct queue *queue;
    VkCommandPool pool;
    VkCommandBuffer handle;
    VkFence fence;
    struct bytes args_blocks;      /* of struct args_block */
    struct bytes timestamp_blocks; /* of VkQueryPool */

    const struct command_kind *last;
    uint32_t args_block, args_used; /* the block in hand, and its bytes */
    bool counts_are_ready;
    bool time_passes;
    struct error fault;
    struct bytes timings; /* of struct gpu_timing: one for each timestamp but the first */
};

static VkResult create_recording(struct gpu_commands *commands)
{
    VkDevice device = commands->gpu->device;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = commands->gpu->queue_family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkResult result = vkCreateCommandPool(device, &pool, NULL, &commands->pool);
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = commands->pool,
                                          .commandBufferCount = 1};
    if (result == VK_SUCCESS)
        result = vkAllocateCommandBuffers(device, &buffer, &commands->handle);
    if (result == VK_SUCCESS)
        result = vkCreateFence(device, &fence, NULL, &commands->fence);
    return result;
}

static VkResult create_args_set(struct gpu *gpu, struct args_block *block)
{
    VkDevice device = gpu->device;
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    VkResult result = vkCreateDescriptorPool(device, &pool, NULL, &block->descriptors);
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = block->descriptors,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &gpu->args_layout};
    if (result == VK_SUCCESS)
        result = vkAllocateDescriptorSets(device, &set, &block->set);
    if (result != VK_SUCCESS)
        return result;
    VkDescriptorBufferInfo window = {buffer_handle(block->buffer), 0, GPU_ARGS_LIMIT};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = block->set,
                                  .descriptorCount = 1,
                                  .descriptorType = size.type,
                                  .pBufferInfo = &window};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return VK_SUCCESS;
}

static void destroy_args_block(struct gpu *gpu, struct args_block *block)
{
    if (!gpu->hung)
        vkDestroyDescriptorPool(gpu->device, block->descriptors, NULL);
    gpu_buffer_destroy(block->buffer);
}

static bool add_args_block(struct gpu_commands *commands, struct error *err)
{
    struct gpu *gpu = commands->gpu;
    struct args_block block = {
        .buffer = gpu_buffer_create(gpu, GPU_MEMORY_WRITE_ONLY, ARGS_BLOCK_SIZE, err)};
    if (block.buffer && vk_check(gpu, create_args_set(gpu, &block), "create descriptors", err) &&
        bytes_append(&commands->args_blocks, &block, sizeof block, err))
        return true;
    destroy_args_block(gpu, &block);
    return false;
}

static bool add_timestamp_block(struct gpu_commands *commands, struct error *err)
{
    VkQueryPoolCreateInfo create = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                    .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                    .queryCount = TIMESTAMP_BLOCK_SIZE};
    VkQueryPool block = VK_NULL_HANDLE;
    return bytes_reserve(&commands->timestamp_blocks, sizeof(VkQueryPool), err) &&
           vk_check(commands->gpu, vkCreateQueryPool(commands->gpu->device, &create, NULL, &block),
                    "create timestamps", err) &&
           bytes_append(&commands->timestamp_blocks, &block, sizeof(VkQueryPool), err);
}

static struct args_block *args_block_at(const struct gpu_commands *commands, size_t index)
{
    size_t count = commands->args_blocks.size / sizeof(struct args_block);
    return index < count ? (struct args_block *)commands->args_blocks.data + index : NULL;
}

static VkQueryPool timestamp_block_at(const struct gpu_commands *commands, size_t index)
{
    size_t count = commands->timestamp_blocks.size / sizeof(VkQueryPool);
    return index < count ? ((VkQueryPool *)commands->timestamp_blocks.data)[index] : VK_NULL_HANDLE;
}

struct gpu_commands *gpu_commands_create(struct gpu *gpu, unsigned queue, struct error *err)
{
    struct gpu_commands *commands = calloc(1, sizeof *commands);
    if (!commands) {
        error_out_of_memory(err);
        return NULL;
    }
    commands->gpu = gpu;
    commands->queue = &gpu->queues[queue % gpu->info.queue_count];
    if (vk_check(gpu, create_recording(commands), "create commands", err))
        return commands;
    gpu_commands_destroy(commands);
    return NULL;
}

void gpu_commands_destroy(struct gpu_commands *commands)
{
    if (!commands)
        return;
    VkDevice device = commands->gpu->device;
    if (!commands->gpu->hung) {
        vkDestroyCommandPool(device, commands->pool, NULL);
        vkDestroyFence(device, commands->fence, NULL);
        for (size_t i = 0; timestamp_block_at(commands, i); i++)
            vkDestroyQueryPool(device, timestamp_block_at(commands, i), NULL);
    }
    for (size_t i = 0; args_block_at(commands, i); i++)
        destroy_args_block(commands->gpu, args_block_at(commands, i));
    bytes_free(&commands->args_blocks);
    bytes_free(&commands->timestamp_blocks);
    bytes_free(&commands->timings);
    free(commands);
}

static bool has_failed(const struct gpu_commands *commands)
{
    return commands->fault.kind != ERROR_NONE;
}

static size_t timing_count(const struct gpu_commands *commands)
{
    return commands->timings.size / sizeof(struct gpu_timing);
}

static void write_timestamp(struct gpu_commands *commands)
{
    size_t block = timing_count(commands) / TIMESTAMP_BLOCK_SIZE;
    uint32_t query = timing_count(commands) % TIMESTAMP_BLOCK_SIZE;
    if (!timestamp_block_at(commands, block) && !add_timestamp_block(commands, &commands->fault))
        return;
    VkQueryPool pool = timestamp_block_at(commands, block);
    if (query == 0)
        vkCmdResetQueryPool(commands->handle, pool, 0, TIMESTAMP_BLOCK_SIZE);
    vkCmdWriteTimestamp(commands->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, query);
}

void gpu_commands_begin(struct gpu_commands *commands, bool time_passes)
{
    commands->last = NULL;
    commands->args_block = commands->args_used = 0;
    commands->timings.size = 0;
    commands->time_passes = time_passes;
    commands->fault.kind = ERROR_NONE;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VkResult result = commands->gpu->lost
                          ? VK_ERROR_DEVICE_LOST
                          : vkResetCommandPool(commands->gpu->device, commands->pool, 0);
    if (result == VK_SUCCESS)
        result = vkBeginCommandBuffer(commands->handle, &begin);
    if (vk_check(commands->gpu, result, "record commands", &commands->fault))
        write_timestamp(commands);
}

/* Every command comes through here: validation layers cannot see hazards behind addresses. The
 * barriers form a chain, so each need only name the command before it. */
static bool follow_earlier_commands(struct gpu_commands *commands, const struct command_kind *next)
{
    if (has_failed(commands))
        return false;
    const struct command_kind *last = commands->last;
    if (last) {
        VkMemoryBarrier memory = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                  .srcAccessMask = last->writes,
                                  .dstAccessMask = next->reads | next->writes};
        vkCmdPipelineBarrier(commands->handle, last->stages, next->stages, 0, 1, &memory, 0, NULL,
                             0, NULL);
    }
    commands->last = next;
    return true;
}

static bool bind_pass(struct gpu_commands *commands, const struct command_kind *kind,
                      const struct gpu_pass *pass, const void *args)
{
    struct gpu *gpu = commands->gpu;
    if (!follow_earlier_commands(commands, kind))
        return false;
    if (pass->args_size > GPU_ARGS_LIMIT)
        return error_set(&commands->fault, ERROR_SYSTEM, "%s: its arguments are too large",
                         pass->name);
    if (commands->args_used + GPU_ARGS_LIMIT > ARGS_BLOCK_SIZE) {
        commands->args_block++;
        commands->args_used = 0;
    }
    if (!args_block_at(commands, commands->args_block) &&
        !add_args_block(commands, &commands->fault))
        return false;
    const struct args_block *block = args_block_at(commands, commands->args_block);
    uint32_t offset = commands->args_used;
    VkPipeline pipeline = pipeline_of(gpu, pass, &commands->fault);
    if (!pipeline)
        return false;
    memcpy((char *)block->buffer->mapped + offset, args, pass->args_size);
    commands->args_used += round_up(pass->args_size, gpu->limits.minUniformBufferOffsetAlignment);
    vkCmdBindPipeline(commands->handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands->handle, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline_layout,
                            0, 1, &block->set, 1, &offset);
    return true;
}

static void mark_pass(struct gpu_commands *commands, const struct gpu_pass *pass)
{
    if (commands->time_passes)
        gpu_mark(commands, pass->name);
}

void gpu_dispatch(struct gpu_commands *commands, const struct gpu_pass *pass, const void *args,
                  uint32_t groups_x, uint32_t groups_y)
{
    if (!bind_pass(commands, &direct_dispatch, pass, args))
        return;
    vkCmdDispatch(commands->handle, groups_x, groups_y, 1);
    mark_pass(commands, pass);
}

void gpu_dispatch_indirect(struct gpu_commands *commands, const struct gpu_pass *pass,
                           const void *args, const struct gpu_buffer *counts, uint64_t offset)
{
    const struct command_kind *kind =
        commands->counts_are_ready ? &direct_dispatch : &indirect_dispatch;
    commands->counts_are_ready = false;
    if (!bind_pass(commands, kind, pass, args))
        return;
    commands->last = &indirect_dispatch;
    vkCmdDispatchIndirect(commands->handle, buffer_handle(counts), offset);
    mark_pass(commands, pass);
}

void gpu_counts_are_ready(struct gpu_commands *commands)
{
    commands->counts_are_ready = true;
}

void gpu_overlap_next(struct gpu_commands *commands)
{
    commands->last = NULL;
}

void gpu_fill(struct gpu_commands *commands, const struct gpu_buffer *buffer, uint64_t offset,
              uint64_t size, uint32_t word)
{
    if (size > 0 && follow_earlier_commands(commands, &transfer))
        vkCmdFillBuffer(commands->handle, buffer_handle(buffer), offset, size, word);
}

void gpu_copy(struct gpu_commands *commands, const struct gpu_buffer *from, uint64_t from_offset,
              const struct gpu_buffer *to, uint64_t to_offset, uint64_t size)
{
    VkBufferCopy region = {from_offset, to_offset, size};
    if (size > 0 && follow_earlier_commands(commands, &transfer))
        vkCmdCopyBuffer(commands->handle, buffer_handle(from), buffer_handle(to), 1, &region);
}

void gpu_mark(struct gpu_commands *commands, const char *name)
{
    struct gpu_timing timing = {.name = name};
    if (!has_failed(commands) &&
        bytes_append(&commands->timings, &timing, sizeof timing, &commands->fault))
        write_timestamp(commands);
}

bool gpu_commands_are_empty(const struct gpu_commands *commands)
{
    return !commands->last && !has_failed(commands);
}

/* A thread that sleeps wakes late, and on a cold core. So where a card has nothing else of ours to
 * do, the fence is first watched. */
static VkResult wait_for_fence(struct gpu *gpu, VkFence fence)
{
    gpu->awaited++;
    double end = clock_ms() + (gpu->info.is_cpu ? 0 : WATCH_MS);
    while (gpu->awaited == 1 && clock_ms() < end &&
           vkGetFenceStatus(gpu->device, fence) == VK_NOT_READY)
        sched_yield();
    uint64_t seconds = gpu->info.is_cpu ? CPU_DEADLINE_SECONDS : GPU_DEADLINE_SECONDS;
    VkResult result = vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, seconds * 1000000000);
    gpu->awaited--;
    return result;
}

static VkResult submit_and_wait(struct gpu_commands *commands)
{
    struct gpu *gpu = commands->gpu;
    follow_earlier_commands(commands, &host_read);
    VkResult result = vkEndCommandBuffer(commands->handle);
    if (result != VK_SUCCESS)
        return result;
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands->handle};
    pthread_mutex_lock(&commands->queue->lock);
    result = vkQueueSubmit(commands->queue->handle, 1, &submit, commands->fence);
    pthread_mutex_unlock(&commands->queue->lock);
    if (result != VK_SUCCESS)
        return result;
    result = wait_for_fence(gpu, commands->fence);
    return result == VK_SUCCESS ? vkResetFences(gpu->device, 1, &commands->fence) : result;
}

static VkResult read_timings(struct gpu_commands *commands)
{
    const struct gpu *gpu = commands->gpu;
    struct gpu_timing *timings = (struct gpu_timing *)commands->timings.data;
    size_t count = timing_count(commands) + 1;
    uint64_t ticks[TIMESTAMP_BLOCK_SIZE], previous = 0;
    for (size_t first = 0; first < count; first += TIMESTAMP_BLOCK_SIZE) {
        uint32_t queries = min_u64(count - first, TIMESTAMP_BLOCK_SIZE);
        VkResult result = vkGetQueryPoolResults(
            gpu->device, timestamp_block_at(commands, first / TIMESTAMP_BLOCK_SIZE), 0, queries,
            sizeof ticks, ticks, sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
        if (result != VK_SUCCESS)
            return result;
        for (uint32_t i = 0; i < queries; i++) {
            if (first + i > 0)
                timings[first + i - 1].ms = (double)((ticks[i] - previous) & gpu->timestamp_mask) *
                                            gpu->limits.timestampPeriod * 1e-6;
            previous = ticks[i];
        }
    }
    return VK_SUCCESS;
}

bool gpu_commands_run(struct gpu_commands *commands, struct error *err)
{
    if (has_failed(commands)) {
        *err = commands->fault;
        return false;
    }
    VkResult result = submit_and_wait(commands);
    if (result == VK_SUCCESS && timing_count(commands) > 0)
        result = read_timings(commands);
    return vk_check(commands->gpu, result, "run GPU work", err);
}

size_t gpu_commands_timings(const struct gpu_commands *commands, const struct gpu_timing **timings)
{
    *timings = (const struct gpu_timing *)commands->timings.data;
    return timing_count(commands);
}
