#include <criterion/criterion.h>

#include "renderer/base/host_memory.h"
#include "renderer/base/numbers.h"
#include "tests/support/scratch.h"

TestSuite(host_memory, .timeout = 10);

static uint64_t size_with_limit(const char *text)
{
    scratch_write_text("sys/fs/cgroup/memory.max", text);
    return host_memory_size(scratch_path("."));
}

Test(host_memory, a_containers_limit_counts_where_it_is_lower)
{
    uint64_t installed = host_memory_size(scratch_path("."));
    cr_assert_gt(installed, MIB);
    cr_expect_eq(size_with_limit("1048576\n"), MIB);
    cr_expect_eq(size_with_limit("max\n"), installed);
    cr_expect_eq(size_with_limit("9223372036854771712\n"), installed);
}
