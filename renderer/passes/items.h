/* Runs a shader that takes one item with each invocation, in workgroups of ITEM_GROUP_SIZE. */
#pragma once

#include "renderer/gpu/job.h"

struct items {
    const struct gpu_pass *pass;
    void *args;
    uint32_t *first, *count; /* in the arguments: the items of one dispatch */
};

#define ITEMS(pass, args) ((struct items){(pass), (args), &(args)->first, &(args)->count})

/* `cost` is that of one item, as in struct gpu_work. */
bool items_record(struct gpu_job *job, struct items items, uint32_t count, double cost,
                  struct error *err);

/* Gives `*address` to an array of so many bytes, and moves it on to the next cache line. */
uint64_t take_bytes(uint64_t *address, uint64_t size);
