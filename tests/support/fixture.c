#include "tests/support/fixture.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <unistd.h>

#include "renderer/gpu/gpu.h"
#include "tests/support/scratch.h"

struct block {
    struct block *earlier; /* so that the leak checker finds them all */
    max_align_t data[];
};

void *fixture_alloc(size_t size)
{
    static struct block *latest;
    struct block *block = calloc(1, sizeof *block + size);
    cr_assert_not_null(block);
    block->earlier = latest;
    latest = block;
    return block->data;
}

struct gpu *fixture_gpu(uint64_t memory_budget)
{
    struct error err;
    struct gpu *gpu = gpu_create(
        &(struct gpu_options){.device = getenv("RELIGHTD_DEVICE"), .memory_budget = memory_budget},
        &err);
    cr_assert_not_null(gpu, "%s", err.message);
    return gpu;
}

const char *fixture_shared(const char *name)
{
    const char *folder = getenv("RELIGHTD_TEST_SHARED");
    const char *path = scratch_text("%s/%s", folder ? folder : "../shared", name);
    if (access(path, R_OK) != 0)
        cr_skip_test("%s is absent", path);
    return path;
}
