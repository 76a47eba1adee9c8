#include "renderer/passes/items.h"

#include "renderer/base/numbers.h"
#include "shaders/layout/shared.h"

enum { DISPATCH_ITEM_LIMIT = GPU_GROUP_LIMIT * ITEM_GROUP_SIZE, CACHE_LINE = 128 };

static void record_some(void *context, struct gpu_commands *commands, uint32_t first,
                        uint32_t count)
{
    const struct items *items = context;
    *items->first = first;
    *items->count = count;
    gpu_dispatch(commands, items->pass, items->args, divide_up(count, ITEM_GROUP_SIZE), 1);
}

bool items_record(struct gpu_job *job, struct items items, uint32_t count, double cost,
                  struct error *err)
{
    struct gpu_work work = {count, cost, DISPATCH_ITEM_LIMIT, record_some, &items};
    return job_record(job, &work, err);
}

uint64_t take_bytes(uint64_t *address, uint64_t size)
{
    uint64_t taken = *address;
    *address += round_up(size, CACHE_LINE);
    return taken;
}
