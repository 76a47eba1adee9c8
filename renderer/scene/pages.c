#include "renderer/scene/pages.h"

#include <sys/mman.h>

#include "renderer/base/numbers.h"
#include "renderer/base/parallel.h"

#define HUGE_PAGE (2 * MIB)

static bool touch(void *pages, size_t index, unsigned worker, struct error *err)
{
    (void)worker, (void)err;
    ((volatile char *)pages)[index * HUGE_PAGE] = 0;
    return true;
}

void *pages_create(size_t size, struct error *err)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        error_out_of_memory(err);
        return NULL;
    }
    /* Threads that fill an array side by side would all fault on the same huge page, and the kernel
     * would clear one for each of them and keep only the first. */
    if (madvise(pages, size, MADV_HUGEPAGE) == 0)
        parallel_for(size / HUGE_PAGE, touch, pages, err);
    return pages;
}

void pages_destroy(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}
