#include "renderer/gpu/survey.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/host_memory.h"
#include "renderer/base/numbers.h"
#include "renderer/gpu/diagnosis.h"

static bool has_extension(VkPhysicalDevice device, const char *name)
{
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(device, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    bool found = false;
    if (extensions && vkEnumerateDeviceExtensionProperties(device, NULL, &count, extensions) >= 0)
        for (uint32_t i = 0; i < count && !found; i++)
            found = strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return found;
}

static void query(VkPhysicalDevice device, void *chain)
{
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = chain};
    vkGetPhysicalDeviceProperties2(device, &properties);
}

bool survey_lanes_vary(VkPhysicalDevice device)
{
    if (!has_extension(device, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
        return false;
    VkPhysicalDeviceSubgroupSizeControlPropertiesEXT sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES_EXT};
    query(device, &sizes);
    return sizes.minSubgroupSize != sizes.maxSubgroupSize &&
           (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
}

static const char *missing_feature(VkPhysicalDevice device, const VkPhysicalDeviceLimits *limits,
                                   const VkPhysicalDeviceVulkan11Properties *core)
{
    VkPhysicalDeviceVulkan12Features modern = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = &modern};
    vkGetPhysicalDeviceFeatures2(device, &features);
    VkSubgroupFeatureFlags operations =
        VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
        VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT |
        VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;
    if (!modern.bufferDeviceAddress || !modern.scalarBlockLayout)
        return "buffer device addresses or scalar block layout";
    if (!features.features.shaderInt64)
        return "64-bit integers in shaders";
    if ((core->subgroupSupportedOperations & operations) != operations || core->subgroupSize < 4 ||
        core->subgroupSize > 64)
        return "subgroup operations on 4 to 64 lanes";
    if (limits->maxComputeSharedMemorySize < 32 * KIB ||
        limits->maxComputeWorkGroupInvocations < 1024)
        return "workgroups of 1,024 with 32 KiB of shared memory";
    return NULL;
}

static void measure_memory(VkPhysicalDevice device, struct candidate *item)
{
    if (item->info.is_cpu) { /* lavapipe reports 2 GiB, whatever the machine has */
        item->memory = host_memory_size("");
        item->free_memory = item->memory;
        return;
    }
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budget = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 memory = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
        .pNext = has_extension(device, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME) ? &budget : NULL};
    vkGetPhysicalDeviceMemoryProperties2(device, &memory);
    for (uint32_t i = 0; i < memory.memoryProperties.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &memory.memoryProperties.memoryHeaps[i];
        if ((heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap->size > item->memory) {
            item->memory = heap->size;
            item->free_memory = memory.pNext ? budget.heapBudget[i] : heap->size;
        }
    }
}

static uint64_t pci_address(VkPhysicalDevice device)
{
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    if (has_extension(device, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME))
        query(device, &pci);
    return (uint64_t)pci.pciDomain << 24 | pci.pciBus << 16 | pci.pciDevice << 8 | pci.pciFunction;
}

static void print_uuid(const uint8_t bytes[VK_UUID_SIZE], char *text)
{
    for (unsigned i = 0; i < VK_UUID_SIZE; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        text += snprintf(text, 3, "%02x", bytes[i]);
    }
}

static void describe(VkPhysicalDevice device, struct candidate *item)
{
    VkPhysicalDeviceProperties basic;
    vkGetPhysicalDeviceProperties(device, &basic);
    VkPhysicalDeviceType type = basic.deviceType;
    *item = (struct candidate){
        .info = {.driver_version = basic.driverVersion,
                 .is_cpu = type == VK_PHYSICAL_DEVICE_TYPE_CPU},
        .class = type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU     ? DEVICE_DISCRETE
                 : type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? DEVICE_INTEGRATED
                 : type == VK_PHYSICAL_DEVICE_TYPE_CPU            ? DEVICE_CPU
                                                                  : DEVICE_OTHER,
        .vendor = basic.vendorID,
        .lacks = "Vulkan 1.2"};
    snprintf(item->info.name, sizeof item->info.name, "%s", basic.deviceName);
    if (basic.apiVersion < VK_API_VERSION_1_2)
        return;
    VkPhysicalDeviceVulkan11Properties core = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
    query(device, &core);
    print_uuid(core.deviceUUID, item->info.uuid);
    item->info.subgroup_lanes = core.subgroupSize;
    /* Shader compilers work out an element's offset in signed 32 bits. */
    item->info.largest_buffer = min_u64(core.maxMemoryAllocationSize, 2 * GIB - MIB);
    item->pci_address = pci_address(device);
    item->lacks = missing_feature(device, &basic.limits, &core);
    measure_memory(device, item);
}

void survey_take(struct survey *survey)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "relightd",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pApplicationInfo = &application};
    survey->candidates.count = 0;
    if (vkCreateInstance(&create, NULL, &survey->instance) != VK_SUCCESS) {
        survey->instance = VK_NULL_HANDLE;
        return;
    }
    uint32_t count = CANDIDATE_LIMIT;
    if (vkEnumeratePhysicalDevices(survey->instance, &count, survey->handles) < 0)
        return;
    survey->candidates.count = count;
    for (uint32_t i = 0; i < count; i++)
        describe(survey->handles[i], &survey->candidates.items[i]);
}

int survey_choose(const struct survey *survey, const char *device, struct error *err)
{
    bool sees_gpu = false;
    for (size_t i = 0; i < survey->candidates.count; i++)
        sees_gpu |= !survey->candidates.items[i].info.is_cpu;
    char fault[512], driver_fault[512];
    struct device_wish wish = {
        .device = device,
        .cuda_visible = getenv("CUDA_VISIBLE_DEVICES"),
        .card_fault = !sees_gpu && diagnose_card("", fault, sizeof fault) ? fault : NULL,
        .driver_fault = survey->candidates.count == 0 &&
                                diagnose_driver_files(driver_fault, sizeof driver_fault)
                            ? driver_fault
                            : NULL};
    return candidates_choose(&survey->candidates, &wish, err);
}

bool gpu_list_devices(FILE *out, struct error *err)
{
    struct survey survey;
    survey_take(&survey);
    int chosen = survey_choose(&survey, NULL, err);
    if (survey.candidates.count > 0)
        fprintf(out, "%-5s  %-36s  %10s  %s\n", "INDEX", "UUID", "MEMORY", "NAME");
    for (size_t i = 0; i < survey.candidates.count; i++) {
        const struct candidate *item = &survey.candidates.items[i];
        fprintf(out, "%-5zu  %-36s  %6" PRIu64 " MiB  %s%s%s%s%s\n", i, item->info.uuid,
                item->memory / MIB, item->info.name, item->info.is_cpu ? ", on the CPU" : "",
                (int)i == chosen ? " (default)" : "", item->lacks ? ", unusable: lacks " : "",
                item->lacks ? item->lacks : "");
    }
    if (survey.instance)
        vkDestroyInstance(survey.instance, NULL);
    return chosen >= 0;
}
