/* The machine's Vulkan devices, as plain data, and the choice among them. */
#pragma once

#include "renderer/gpu/gpu.h"

enum { CANDIDATE_LIMIT = 64, VENDOR_NVIDIA = 0x10de, VENDOR_AMD = 0x1002 };

/* In rising order of preference. */
enum device_class { DEVICE_CPU, DEVICE_OTHER, DEVICE_INTEGRATED, DEVICE_DISCRETE };

struct candidate {
    struct gpu_info info; /* but for the queue count and the budget */
    enum device_class class;
    uint32_t vendor;
    uint64_t pci_address;
    uint64_t memory, free_memory;
    const char *lacks; /* static text: what makes it unusable; or NULL */
};

struct candidates {
    size_t count;
    struct candidate items[CANDIDATE_LIMIT];
};

struct device_wish {
    const char *device;       /* as in gpu_options */
    const char *cuda_visible; /* CUDA_VISIBLE_DEVICES, or NULL */
    const char *card_fault;   /* why a card that is present shows no Vulkan device, or NULL */
    const char *driver_fault; /* why the installed drivers may be missing, or NULL */
};

/* Returns an index, or -1 with an error. */
int candidates_choose(const struct candidates *candidates, const struct device_wish *wish,
                      struct error *err);
