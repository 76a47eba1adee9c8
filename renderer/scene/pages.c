#include "renderer/scene/pages.h"

#include <sys/mman.h>

void *pages_create(size_t size, struct error *err)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        error_out_of_memory(err);
        return NULL;
    }
    madvise(pages, size, MADV_HUGEPAGE); /* only a hint */
    return pages;
}

void pages_destroy(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}
