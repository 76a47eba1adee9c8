#include "renderer/gpu/candidates.h"

#include <stdlib.h>
#include <string.h>

enum { HIDDEN = -1 };

static const char no_cpu_device[] =
    "install Mesa's CPU device, lavapipe (mesa-vulkan-drivers on Debian and Ubuntu)";

static bool is_index(const char *text, size_t length)
{
    return length > 0 && length < 6 && strspn(text, "0123456789") >= length;
}

/* CUDA takes any prefix of a UUID, after "GPU-". */
static bool uuid_starts_with(const char *uuid, const char *text, size_t length)
{
    size_t skipped = strncasecmp(text, "GPU-", 4) == 0 ? 4 : 0;
    return length > skipped && strncasecmp(uuid, text + skipped, length - skipped) == 0;
}

/* Slurm and nvidia-smi count NVIDIA's cards by PCI address. */
static unsigned long cuda_index(const struct candidates *all, const struct candidate *card)
{
    unsigned long index = 0;
    for (size_t i = 0; i < all->count; i++)
        index +=
            all->items[i].vendor == VENDOR_NVIDIA && all->items[i].pci_address < card->pci_address;
    return index;
}

static int place_in_visible_list(const struct candidates *all, const struct candidate *card,
                                 const char *list)
{
    if (!list || card->vendor != VENDOR_NVIDIA)
        return 0;
    for (int place = 0; *list; place++) {
        list += strspn(list, " ");
        size_t length = strcspn(list, ", ");
        if (is_index(list, length) ? strtoul(list, NULL, 10) == cuda_index(all, card)
                                   : uuid_starts_with(card->info.uuid, list, length))
            return place;
        list += length + strspn(list + length, ", ");
    }
    return HIDDEN;
}

static int best_of_kind(const struct candidates *all, bool cpu, const char *cuda_visible)
{
    int best = -1;
    int best_place = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct candidate *item = &all->items[i];
        int place = place_in_visible_list(all, item, cuda_visible);
        if (item->lacks || item->info.is_cpu != cpu || place == HIDDEN)
            continue;
        const struct candidate *rival = &all->items[best < 0 ? i : (size_t)best];
        bool better = item->class != rival->class ? item->class > rival->class
                      : place != best_place       ? place < best_place
                                                  : item->memory > rival->memory;
        if (best < 0 || better) {
            best = (int)i;
            best_place = place;
        }
    }
    return best;
}

static int choose_named(const struct candidates *all, const char *name, struct error *err)
{
    size_t length = strlen(name);
    int found = -1;
    for (size_t i = 0; i < all->count; i++) {
        if (is_index(name, length) ? strtoul(name, NULL, 10) != i
                                   : !uuid_starts_with(all->items[i].info.uuid, name, length))
            continue;
        if (found >= 0 && strcmp(all->items[found].info.uuid, all->items[i].info.uuid) != 0) {
            error_set(err, ERROR_DEVICE, "several devices' UUIDs start with '%s'", name);
            return -1;
        }
        found = found < 0 ? (int)i : found;
    }
    if (found < 0)
        error_set(err, ERROR_DEVICE,
                  "there is no device '%s': give gpu, cpu, or an index or UUID that "
                  "`relightd devices` lists",
                  name);
    else if (all->items[found].lacks)
        error_set(err, ERROR_DEVICE, "%s lacks %s", all->items[found].info.name,
                  all->items[found].lacks);
    else
        return found;
    return -1;
}

/* Says why no GPU was found, if the machine has a card that the user would expect to work. */
static bool explain_unusable_card(const struct candidates *all, const struct device_wish *wish,
                                  struct error *err)
{
    static const char way_out[] = "To render on the processor instead, pass --device cpu";
    const char *visible = wish->cuda_visible;
    if (visible && (!*visible || *visible == '-' || strcmp(visible, "NoDevFiles") == 0))
        return false; /* the job was given no card on purpose */
    for (size_t i = 0; i < all->count; i++) {
        const struct candidate *item = &all->items[i];
        if (item->vendor != VENDOR_NVIDIA && item->vendor != VENDOR_AMD)
            continue;
        if (item->lacks)
            error_set(err, ERROR_DEVICE, "%s lacks %s: update its driver. %s", item->info.name,
                      item->lacks, way_out);
        else
            error_set(err, ERROR_DEVICE,
                      "CUDA_VISIBLE_DEVICES=%s names no card that Vulkan can use. %s", visible,
                      way_out);
        return true;
    }
    if (wish->card_fault)
        error_set(err, ERROR_DEVICE, "%s. %s", wish->card_fault, way_out);
    return wish->card_fault != NULL;
}

int candidates_choose(const struct candidates *candidates, const struct device_wish *wish,
                      struct error *err)
{
    const char *name = wish->device && *wish->device ? wish->device : NULL;
    bool wants_cpu = name && strcasecmp(name, "cpu") == 0;
    bool wants_gpu = name && strcasecmp(name, "gpu") == 0;
    if (name && !wants_cpu && !wants_gpu)
        return choose_named(candidates, name, err);
    if (!wants_cpu) {
        int gpu = best_of_kind(candidates, false, wish->cuda_visible);
        if (gpu >= 0 || explain_unusable_card(candidates, wish, err))
            return gpu;
    }
    if (wants_gpu) {
        error_set(err, ERROR_DEVICE, "Vulkan finds no GPU; --device cpu renders without one");
        return -1;
    }
    int cpu = best_of_kind(candidates, true, NULL);
    if (cpu < 0)
        error_set(err, ERROR_DEVICE, "Vulkan finds no %sdevice that can be used: %s",
                  wants_cpu ? "CPU " : "", wish->driver_fault ? wish->driver_fault : no_cpu_device);
    return cpu;
}
