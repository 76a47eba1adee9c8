#include "renderer/gpu/pipelines.h"

#include "renderer/base/numbers.h"

bool pipelines_open(struct gpu *gpu, struct error *err)
{
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        pthread_mutex_init(&gpu->pipelines[i].building, NULL);
    VkDescriptorSetLayoutBinding args = {.descriptorType =
                                             VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
                                         .descriptorCount = 1,
                                         .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
    VkDescriptorSetLayoutCreateInfo set = {.sType =
                                               VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                           .bindingCount = 1,
                                           .pBindings = &args};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 1,
                                         .pSetLayouts = &gpu->args_layout};
    VkResult result = vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &gpu->args_layout);
    if (result == VK_SUCCESS)
        result = vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->pipeline_layout);
    return vk_check(gpu, result, "create the pipeline layout", err);
}

void pipelines_close(struct gpu *gpu)
{
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        vkDestroyPipeline(gpu->device, gpu->pipelines[i].pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->pipeline_layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, gpu->args_layout, NULL);
}

static VkPipeline build(struct gpu *gpu, const struct gpu_pass *pass, struct error *err)
{
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = pass->spirv->size,
                                     .pCode = pass->spirv->words};
    VkShaderModule module = VK_NULL_HANDLE;
    if (!vk_check(gpu, vkCreateShaderModule(gpu->device, &code, NULL, &module), "load a shader",
                  err))
        return VK_NULL_HANDLE;

    /* By constant_id, as shaders/lib/prelude.glsl declares them. */
    unsigned lanes = gpu->info.subgroup_lanes;
    const uint32_t values[] = {lanes, pass->variant, gpu->info.is_cpu,
                               lanes * pass->subgroups + pass->threads};
    VkSpecializationMapEntry entries[COUNT_OF(values)];
    for (uint32_t i = 0; i < COUNT_OF(values); i++)
        entries[i] = (VkSpecializationMapEntry){i, i * sizeof *values, sizeof *values};
    VkSpecializationInfo constants = {COUNT_OF(values), entries, sizeof values, values};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT fixed_lanes = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
        .requiredSubgroupSize = lanes};
    VkComputePipelineCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .pNext = gpu->lanes_vary ? &fixed_lanes : NULL,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main",
                  .pSpecializationInfo = &constants},
        .layout = gpu->pipeline_layout};
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkResult result =
        vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &create, NULL, &pipeline);
    vkDestroyShaderModule(gpu->device, module, NULL);
    if (!vk_check(gpu, result, "build a pipeline", err))
        error_prefix(err, "%s", pass->name);
    return pipeline;
}

/* Open addressing on the description's address; a slot is never given up. */
static struct pipeline_slot *claim_slot(struct gpu *gpu, const struct gpu_pass *pass)
{
    size_t start = (uintptr_t)pass / sizeof *pass;
    for (size_t probe = 0; probe < PIPELINE_SLOTS; probe++) {
        struct pipeline_slot *slot = &gpu->pipelines[(start + probe) % PIPELINE_SLOTS];
        const struct gpu_pass *holder = slot->pass;
        if (!holder && atomic_compare_exchange_strong(&slot->pass, &holder, pass))
            return slot;
        if (holder == pass)
            return slot;
    }
    return NULL;
}

VkPipeline pipeline_of(struct gpu *gpu, const struct gpu_pass *pass, struct error *err)
{
    struct pipeline_slot *slot = claim_slot(gpu, pass);
    if (!slot) {
        error_set(err, ERROR_SYSTEM, "%s: more than %d passes", pass->name, PIPELINE_SLOTS);
        return VK_NULL_HANDLE;
    }
    if (!slot->pipeline) {
        pthread_mutex_lock(&slot->building);
        if (!slot->pipeline)
            slot->pipeline = build(gpu, pass, err);
        pthread_mutex_unlock(&slot->building);
    }
    return slot->pipeline;
}
