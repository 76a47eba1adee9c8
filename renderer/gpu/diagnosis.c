#include "renderer/gpu/diagnosis.h"

#include <dlfcn.h>
#include <glob.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "renderer/gpu/candidates.h"

enum { PCI_CLASS_DISPLAY = 0x03 };

static bool find(const char *root, const char *pattern, glob_t *found)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", root, pattern);
    return glob(path, GLOB_BRACE, NULL, found) == 0;
}

static bool can_access(const char *root, const char *pattern, int mode)
{
    glob_t found = {0};
    bool result = find(root, pattern, &found) && access(found.gl_pathv[0], mode) == 0;
    globfree(&found);
    return result;
}

static bool exists(const char *root, const char *pattern)
{
    return can_access(root, pattern, F_OK);
}

static unsigned long read_pci_number(const char *device, const char *name)
{
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", device, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    unsigned long number = fgets(text, sizeof text, file) ? strtoul(text, NULL, 16) : 0;
    fclose(file);
    return number;
}

static bool has_card(const char *root, unsigned long vendor)
{
    glob_t devices = {0};
    bool result = false;
    find(root, "/sys/bus/pci/devices/*", &devices);
    for (size_t i = 0; i < devices.gl_pathc && !result; i++)
        result = read_pci_number(devices.gl_pathv[i], "vendor") == vendor &&
                 read_pci_number(devices.gl_pathv[i], "class") >> 16 == PCI_CLASS_DISPLAY;
    globfree(&devices);
    return result;
}

static bool container_lacks_graphics(void)
{
    const char *granted = getenv("NVIDIA_DRIVER_CAPABILITIES");
    if (!granted)
        return getenv("NVIDIA_VISIBLE_DEVICES") != NULL;
    return !strstr(granted, "graphics") && !strstr(granted, "all");
}

static const char *nvidia_setup_fault(const char *root)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (!exists(root, "/dev/nvidiactl"))
        return "/dev/nvidiactl is missing: load the kernel driver (run nvidia-smi once), or give "
               "the container or job a GPU";
    if (!can_access(root, "/dev/nvidiactl", R_OK | W_OK))
        return "this user may not open /dev/nvidiactl: join its group, or allow it in the "
               "service's DeviceAllow";
    if ((visible && strncmp(visible, "MIG-", 4) == 0) ||
        exists(root, "/proc/driver/nvidia/capabilities/gpu*/mig/gi*"))
        return "it is split into MIG slices, which have no Vulkan: use a whole card";
    if (container_lacks_graphics())
        return "the container lacks the graphics capability: start it with "
               "NVIDIA_DRIVER_CAPABILITIES=graphics,utility";
    if (!getenv("VK_DRIVER_FILES") && !getenv("VK_ICD_FILENAMES") &&
        !exists(root, "{/etc,/usr/share,/usr/local/share}/vulkan/icd.d/nvidia*.json"))
        return "there is no driver file nvidia_icd.json: install the libnvidia-gl package that "
               "matches the driver (nvidia-vulkan-icd on Debian), or name the file in "
               "VK_DRIVER_FILES";
    return NULL;
}

static void diagnose_nvidia(const char *root, char *text, size_t size)
{
    static const char lead[] = "an NVIDIA card is present, but Vulkan cannot use it";
    const char *fault = nvidia_setup_fault(root);
    if (fault) {
        snprintf(text, size, "%s, because %s", lead, fault);
        return;
    }
    static const char *const needed[] = {"libGLX_nvidia.so.0", "libEGL.so.1"};
    for (size_t i = 0; i < COUNT_OF(needed); i++) {
        void *library = dlopen(needed[i], RTLD_LAZY);
        if (!library) {
            snprintf(text, size,
                     "%s, because a library is missing (%s): install libxext6, libegl1 and the "
                     "libnvidia-gl package that matches the driver",
                     lead, dlerror());
            return;
        }
        dlclose(library);
    }
    snprintf(text, size,
             "%s: check that nvidia-smi works and that the libraries match the kernel driver; "
             "VK_LOADER_DEBUG=all shows what the loader tried",
             lead);
}

bool diagnose_card(const char *root, char *text, size_t size)
{
    if (exists(root, "/dev/nvidiactl") || has_card(root, VENDOR_NVIDIA)) {
        diagnose_nvidia(root, text, size);
        return true;
    }
    if (!has_card(root, VENDOR_AMD))
        return false;
    snprintf(text, size, "an AMD card is present, but Vulkan cannot use it: %s",
             can_access(root, "/dev/dri/renderD*", R_OK | W_OK)
                 ? "install mesa-vulkan-drivers"
                 : "this user cannot open /dev/dri/renderD*; join the render group, or give the "
                   "container that device");
    return true;
}

/* A library's path with a slash in it is relative to the file that names it. */
static bool diagnose_driver_file(const char *path, char *text, size_t size)
{
    json_error_t fault;
    json_t *root = json_load_file(path, 0, &fault);
    const char *name =
        json_string_value(json_object_get(json_object_get(root, "ICD"), "library_path"));
    void *library = NULL;
    if (name) {
        const char *slash = strrchr(path, '/');
        bool is_relative = slash && name[0] != '/' && strchr(name, '/');
        char whole[PATH_MAX];
        snprintf(whole, sizeof whole, "%.*s%s", is_relative ? (int)(slash + 1 - path) : 0, path,
                 name);
        library = dlopen(whole, RTLD_LAZY);
    }
    if (library)
        dlclose(library);
    else
        snprintf(text, size, "%s: %s", path,
                 name   ? dlerror()
                 : root ? "it names no library"
                        : fault.text);
    json_decref(root);
    return !library;
}

bool diagnose_driver_files(char *text, size_t size)
{
    const char *variable = getenv("VK_DRIVER_FILES") ? "VK_DRIVER_FILES" : "VK_ICD_FILENAMES";
    const char *list = getenv(variable);
    if (!list || !*list)
        return false;
    char cause[PATH_MAX + 256] = "none of those gives such a device";
    bool found = false;
    for (const char *rest = list; *rest && !found; rest += *rest == ':') {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s", (int)strcspn(rest, ":"), rest);
        rest += strcspn(rest, ":");
        found = *path && !exists(path, "/.") && diagnose_driver_file(path, cause, sizeof cause);
    }
    snprintf(text, size,
             "%s hides all drivers but those that it names (%.400s); mend it or unset it", variable,
             cause);
    return true;
}
