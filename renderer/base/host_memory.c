#include "renderer/base/host_memory.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "renderer/base/numbers.h"

/* The file says "max" where there is no limit. */
static uint64_t container_limit(const char *root)
{
    char path[PATH_MAX], text[32];
    snprintf(path, sizeof path, "%s/sys/fs/cgroup/memory.max", root);
    FILE *file = fopen(path, "re");
    if (!file)
        return UINT64_MAX;
    bool has_limit = fgets(text, sizeof text, file) && isdigit((unsigned char)text[0]);
    fclose(file);
    return has_limit ? strtoull(text, NULL, 10) : UINT64_MAX;
}

uint64_t host_memory_size(const char *root)
{
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    return min_u64(installed, container_limit(root));
}
