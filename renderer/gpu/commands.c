#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "renderer/gpu/buffer.h"
#include "renderer/gpu/pipelines.h"

enum {
    ARGS_SPACE = 256 << 10,
    /* Submissions take milliseconds on a GPU; a CPU device may really need minutes. */
    GPU_DEADLINE_SECONDS = 30,
    CPU_DEADLINE_SECONDS = 1800,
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

struct gpu_commands {
    struct gpu *gpu;
    struct queue *queue;
    VkCommandPool pool;
    VkCommandBuffer handle;
    VkFence fence;
    VkQueryPool timestamps;
    VkDescriptorPool descriptors;
    VkDescriptorSet args_set;
    struct gpu_buffer *args;

    const struct command_kind *last;
    uint32_t args_used;
    bool time_passes;
    struct error fault;
    uint32_t timing_count;
    struct gpu_timing timings[GPU_TIMING_LIMIT];
};

static VkResult create_recording(struct gpu_commands *commands)
{
    VkDevice device = commands->gpu->device;
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                    .queueFamilyIndex = commands->gpu->queue_family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = GPU_TIMING_LIMIT + 1};
    VkResult result = vkCreateCommandPool(device, &pool, NULL, &commands->pool);
    VkCommandBufferAllocateInfo buffer = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = commands->pool,
                                          .commandBufferCount = 1};
    if (result == VK_SUCCESS)
        result = vkAllocateCommandBuffers(device, &buffer, &commands->handle);
    if (result == VK_SUCCESS)
        result = vkCreateFence(device, &fence, NULL, &commands->fence);
    if (result == VK_SUCCESS)
        result = vkCreateQueryPool(device, &queries, NULL, &commands->timestamps);
    return result;
}

static VkResult create_args_set(struct gpu_commands *commands)
{
    VkDevice device = commands->gpu->device;
    VkDescriptorPoolSize size = {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC, 1};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = 1,
                                       .poolSizeCount = 1,
                                       .pPoolSizes = &size};
    VkResult result = vkCreateDescriptorPool(device, &pool, NULL, &commands->descriptors);
    VkDescriptorSetAllocateInfo set = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                       .descriptorPool = commands->descriptors,
                                       .descriptorSetCount = 1,
                                       .pSetLayouts = &commands->gpu->args_layout};
    if (result == VK_SUCCESS)
        result = vkAllocateDescriptorSets(device, &set, &commands->args_set);
    if (result != VK_SUCCESS)
        return result;
    VkDescriptorBufferInfo window = {buffer_handle(commands->args), 0, GPU_ARGS_LIMIT};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = commands->args_set,
                                  .descriptorCount = 1,
                                  .descriptorType = size.type,
                                  .pBufferInfo = &window};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return VK_SUCCESS;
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
    commands->args = gpu_buffer_create(gpu, GPU_MEMORY_WRITE_ONLY, ARGS_SPACE, err);
    if (commands->args && vk_check(gpu, create_recording(commands), "create commands", err) &&
        vk_check(gpu, create_args_set(commands), "create descriptors", err))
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
        vkDestroyDescriptorPool(device, commands->descriptors, NULL);
        vkDestroyQueryPool(device, commands->timestamps, NULL);
        vkDestroyFence(device, commands->fence, NULL);
    }
    gpu_buffer_destroy(commands->args);
    free(commands);
}

static bool has_failed(const struct gpu_commands *commands)
{
    return commands->fault.kind != ERROR_NONE;
}

static void write_timestamp(struct gpu_commands *commands)
{
    vkCmdWriteTimestamp(commands->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                        commands->timestamps, commands->timing_count);
}

void gpu_commands_begin(struct gpu_commands *commands, bool time_passes)
{
    commands->last = NULL;
    commands->args_used = 0;
    commands->timing_count = 0;
    commands->time_passes = time_passes;
    commands->fault.kind = ERROR_NONE;
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    VkResult result = commands->gpu->lost
                          ? VK_ERROR_DEVICE_LOST
                          : vkResetCommandPool(commands->gpu->device, commands->pool, 0);
    if (result == VK_SUCCESS)
        result = vkBeginCommandBuffer(commands->handle, &begin);
    if (!vk_check(commands->gpu, result, "record commands", &commands->fault))
        return;
    vkCmdResetQueryPool(commands->handle, commands->timestamps, 0, GPU_TIMING_LIMIT + 1);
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
    uint32_t offset = commands->args_used;
    if (pass->args_size > GPU_ARGS_LIMIT || offset + GPU_ARGS_LIMIT > ARGS_SPACE)
        return error_set(&commands->fault, ERROR_SYSTEM, "%s: no room for its arguments",
                         pass->name);
    VkPipeline pipeline = pipeline_of(gpu, pass, &commands->fault);
    if (!pipeline)
        return false;
    memcpy((char *)commands->args->mapped + offset, args, pass->args_size);
    commands->args_used += round_up(pass->args_size, gpu->limits.minUniformBufferOffsetAlignment);
    vkCmdBindPipeline(commands->handle, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands->handle, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline_layout,
                            0, 1, &commands->args_set, 1, &offset);
    return true;
}

/* Leaves marks over for the stages, which are always timed. */
static void mark_pass(struct gpu_commands *commands, const struct gpu_pass *pass)
{
    if (commands->time_passes && commands->timing_count + 8 < GPU_TIMING_LIMIT)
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
    if (!bind_pass(commands, &indirect_dispatch, pass, args))
        return;
    vkCmdDispatchIndirect(commands->handle, buffer_handle(counts), offset);
    mark_pass(commands, pass);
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
    if (has_failed(commands) || commands->timing_count == GPU_TIMING_LIMIT)
        return;
    commands->timings[commands->timing_count++].name = name;
    write_timestamp(commands);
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
    uint64_t seconds = gpu->info.is_cpu ? CPU_DEADLINE_SECONDS : GPU_DEADLINE_SECONDS;
    result = vkWaitForFences(gpu->device, 1, &commands->fence, VK_TRUE, seconds * 1000000000);
    return result == VK_SUCCESS ? vkResetFences(gpu->device, 1, &commands->fence) : result;
}

static VkResult read_timings(struct gpu_commands *commands)
{
    const struct gpu *gpu = commands->gpu;
    uint64_t ticks[GPU_TIMING_LIMIT + 1];
    VkResult result = vkGetQueryPoolResults(
        gpu->device, commands->timestamps, 0, commands->timing_count + 1, sizeof ticks, ticks,
        sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
    for (uint32_t i = 0; result == VK_SUCCESS && i < commands->timing_count; i++)
        commands->timings[i].ms = (double)((ticks[i + 1] - ticks[i]) & gpu->timestamp_mask) *
                                  gpu->limits.timestampPeriod * 1e-6;
    return result;
}

bool gpu_commands_run(struct gpu_commands *commands, struct error *err)
{
    if (has_failed(commands)) {
        *err = commands->fault;
        return false;
    }
    VkResult result = submit_and_wait(commands);
    if (result == VK_SUCCESS && commands->timing_count > 0)
        result = read_timings(commands);
    return vk_check(commands->gpu, result, "run GPU work", err);
}

size_t gpu_commands_timings(const struct gpu_commands *commands, const struct gpu_timing **timings)
{
    *timings = commands->timings;
    return commands->timing_count;
}
