/* One headless Vulkan device, used for compute alone. No Vulkan type shows here. */
#pragma once

#include <stdio.h>

#include "renderer/base/error.h"
#include "renderer/gpu/spirv.h"

struct gpu;

struct gpu_options {
    const char *device;     /* an index, a UUID, "gpu", "cpu", or NULL for the best */
    uint64_t memory_budget; /* bytes; 0 takes a share of what is free */
    /* Called, with no lock held, when an allocation does not fit. Returns whether it freed any. */
    bool (*reclaim)(void *context);
    void *context;
};

struct gpu_info {
    char name[256];
    char uuid[37];
    uint32_t driver_version;
    bool is_cpu;
    unsigned subgroup_lanes;
    unsigned queue_count;
    uint64_t memory_budget;
    uint64_t largest_buffer;
};

struct gpu *gpu_create(const struct gpu_options *options, struct error *err);
void gpu_destroy(struct gpu *gpu);
const struct gpu_info *gpu_info(const struct gpu *gpu);
uint64_t gpu_memory_used(const struct gpu *gpu);
/* Fails with ERROR_MEMORY if `size` is past the whole budget. */
bool gpu_memory_could_hold(const struct gpu *gpu, uint64_t size, struct error *err);
/* The same if it is past the limit for one buffer. */
bool gpu_buffer_could_be(const struct gpu *gpu, uint64_t size, struct error *err);
/* A lost device never recovers: every later submission fails with ERROR_DEVICE. */
bool gpu_is_lost(const struct gpu *gpu);

/* Prints every Vulkan device. Fails, saying why and what to install, if none can be used. */
bool gpu_list_devices(FILE *out, struct error *err);

enum gpu_memory {
    GPU_MEMORY_DEVICE,
    GPU_MEMORY_HOST,       /* mapped, cached and coherent: for uploads and read-back */
    GPU_MEMORY_WRITE_ONLY, /* mapped, and on the device while there is room: never read it here */
};

struct gpu_buffer {
    uint64_t address;
    uint64_t size;
    void *mapped; /* NULL for GPU_MEMORY_DEVICE */
};

/* Thread safe. Contents start undefined. Fails with ERROR_MEMORY where it does not fit. */
struct gpu_buffer *gpu_buffer_create(struct gpu *gpu, enum gpu_memory memory, uint64_t size,
                                     struct error *err);
void gpu_buffer_destroy(struct gpu_buffer *buffer);
/* Replaces `*buffer`, losing its contents, if it is NULL or smaller than `size`. */
bool gpu_buffer_reserve(struct gpu *gpu, enum gpu_memory memory, uint64_t size,
                        struct gpu_buffer **buffer, struct error *err);

/* A pass is data, with static storage. Its pipeline is built on first use and then kept. */
struct gpu_pass {
    const char *name; /* labels timings: "group.step" */
    const struct spirv *spirv;
    uint32_t args_size; /* of the shader's PASS_ARGS block; at most GPU_ARGS_LIMIT */
    uint32_t variant;   /* the shader's VARIANT constant */
    /* The workgroup's size, one way or the other, where the shader has `local_size_x_id = 3`. */
    uint32_t subgroups, threads;
};

enum { WORD = sizeof(uint32_t) }; /* what shaders read buffers in */
/* The least that Vulkan promises: bytes, and a dispatch's workgroups each way. */
enum { GPU_ARGS_LIMIT = 16384, GPU_GROUP_LIMIT = 65535 };

struct gpu_timing {
    const char *name;
    double ms;
};

/* A reusable recording for one thread at a time. Each command waits for all that came before it.
 * It grows as needed. Recording cannot fail: a fault is kept, and gpu_commands_run reports it. */
struct gpu_commands;

/* `queue` is taken modulo the device's queue count. */
struct gpu_commands *gpu_commands_create(struct gpu *gpu, unsigned queue, struct error *err);
void gpu_commands_destroy(struct gpu_commands *commands);

/* With `time_passes`, each dispatch is marked with its pass's name. */
void gpu_commands_begin(struct gpu_commands *commands, bool time_passes);
void gpu_dispatch(struct gpu_commands *commands, const struct gpu_pass *pass, const void *args,
                  uint32_t groups_x, uint32_t groups_y);
/* Takes three group counts from `counts` at byte `offset`. */
void gpu_dispatch_indirect(struct gpu_commands *commands, const struct gpu_pass *pass,
                           const void *args, const struct gpu_buffer *counts, uint64_t offset);
/* The next indirect dispatch takes counts that were written before the last one. Waiting for newer
 * ones would take a card two microseconds more. */
void gpu_counts_are_ready(struct gpu_commands *commands);
/* Lets the next command, which must be of the same kind, run beside the last one. */
void gpu_overlap_next(struct gpu_commands *commands);
void gpu_fill(struct gpu_commands *commands, const struct gpu_buffer *buffer, uint64_t offset,
              uint64_t size, uint32_t word);
void gpu_copy(struct gpu_commands *commands, const struct gpu_buffer *from, uint64_t from_offset,
              const struct gpu_buffer *to, uint64_t to_offset, uint64_t size);
/* Gives `name` (static text) to the GPU time since the last mark. */
void gpu_mark(struct gpu_commands *commands, const char *name);

bool gpu_commands_are_empty(const struct gpu_commands *commands);

/* Submits and waits. The host then sees what was written to its memory. */
bool gpu_commands_run(struct gpu_commands *commands, struct error *err);
/* The marks of the last run, valid until the next gpu_commands_begin. */
size_t gpu_commands_timings(const struct gpu_commands *commands, const struct gpu_timing **timings);
