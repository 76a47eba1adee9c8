/* Linked into sanitizer builds. Once a Vulkan driver is unloaded, what its globals point to looks
 * leaked, and its frames can no longer be named or suppressed. */
#include <dlfcn.h>

int dlclose(void *handle)
{
    (void)handle;
    return 0;
}
