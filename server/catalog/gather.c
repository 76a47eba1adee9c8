#include "server/catalog/gather.h"

#include <inttypes.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/resources/memory.h"

enum { ROUND_LIMIT = 4 };

/* Everything here has the lock, but while it waits. */
struct attempt {
    struct catalog *catalog;
    struct gathering gathering;
    struct waiting *waiting;
    struct catalog_pin *pins;
    size_t blamed;
    double asked;
    uint64_t splat_bytes;
    struct scene_memory memory;
};

static struct need need_of(const struct attempt *attempt, size_t index, bool on_gpu)
{
    return (struct need){CATALOG_SCENE, attempt->gathering.ids[index], on_gpu, attempt->asked};
}

/* Waits until it is described, or on the GPU too, and does not hold it. */
static bool await_scene(struct attempt *attempt, size_t index, bool on_gpu, struct scene_info *info,
                        struct error *err)
{
    struct need need = need_of(attempt, index, on_gpu);
    struct catalog_pin pin = {0};
    if (!pin_take(attempt->catalog, &need, attempt->waiting, &pin, err)) {
        attempt->blamed = index;
        return false;
    }
    *info = pin.snapshot->info;
    pin_release(&pin);
    return true;
}

static bool is_repeat(const struct gathering *gathering, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(gathering->ids[i], gathering->ids[index]) == 0)
            return true;
    return false;
}

static uint64_t budget_of(const struct catalog *catalog)
{
    return catalog->renderer ? renderer_device(catalog->renderer)->memory_budget : UINT64_MAX;
}

static bool refuse_size(const struct attempt *attempt, struct error *err)
{
    return error_set(err, ERROR_MEMORY,
                     "the scene and its objects do not fit together: their splats alone need "
                     "%" PRIu64 " MiB or more, and the GPU memory budget is %" PRIu64
                     " MiB (--gpu-memory)",
                     divide_up(attempt->splat_bytes, MIB), budget_of(attempt->catalog) / MIB);
}

/* Nothing is evicted for scenes that could not fit even alone. */
static bool check_size(struct attempt *attempt, struct error *err)
{
    for (size_t i = 0; i < attempt->gathering.count; i++) {
        struct scene_info info;
        if (is_repeat(&attempt->gathering, i))
            continue;
        if (!await_scene(attempt, i, false, &info, err))
            return false;
        scene_memory_add(&attempt->memory, &info);
        attempt->splat_bytes += memory_of_splats(&info);
        if (attempt->splat_bytes > budget_of(attempt->catalog))
            return refuse_size(attempt, err);
    }
    return true;
}

static bool pin_all(struct attempt *attempt)
{
    for (size_t i = 0; i < attempt->gathering.count; i++) {
        struct need need = need_of(attempt, i, true);
        struct entry *entry = entry_find(attempt->catalog, need.kind, need.id);
        if (entry && pin_if_current(entry, &need, &attempt->pins[i]))
            continue;
        while (i-- > 0)
            pin_release(&attempt->pins[i]);
        return false;
    }
    return true;
}

static bool load_all(struct attempt *attempt, struct error *err)
{
    struct scene_info info;
    for (size_t i = 0; i < attempt->gathering.count; i++)
        if (!await_scene(attempt, i, true, &info, err))
            return false;
    return true;
}

static void begin_gathering(struct attempt *attempt)
{
    attempt->gathering.next = attempt->catalog->gatherings;
    attempt->catalog->gatherings = &attempt->gathering;
}

static void end_gathering(struct attempt *attempt)
{
    struct gathering **link = &attempt->catalog->gatherings;
    while (*link != &attempt->gathering)
        link = &(*link)->next;
    *link = attempt->gathering.next;
    pthread_cond_broadcast(&attempt->catalog->changed);
}

static bool run_later_rounds(struct attempt *attempt, struct error *err)
{
    for (int round = 1; round < ROUND_LIMIT; round++) {
        if (!load_all(attempt, err))
            return false;
        if (pin_all(attempt))
            return true;
    }
    if (scene_memory_crowds_frames(&attempt->memory, budget_of(attempt->catalog)))
        return refuse_size(attempt, err);
    return error_set(err, ERROR_BUSY,
                     "the server is busy: other scenes keep taking the place of this frame's");
}

/* One request at a time: two could evict each other's scenes for ever. */
static bool try_again(struct attempt *attempt, struct error *err)
{
    struct catalog *catalog = attempt->catalog;
    while (catalog->has_retrying_gathering)
        if (!waiting_nap(catalog, attempt->waiting, err))
            return false;
    catalog->has_retrying_gathering = true;
    begin_gathering(attempt);
    bool ok = run_later_rounds(attempt, err);
    catalog->has_retrying_gathering = false;
    end_gathering(attempt);
    return ok;
}

bool gather_scenes(struct catalog *catalog, const char *const *ids, size_t count,
                   struct waiting *waiting, struct catalog_pin *pins, size_t *blamed,
                   struct error *err)
{
    struct attempt attempt = {.catalog = catalog,
                              .gathering = {.ids = ids, .count = count},
                              .waiting = waiting,
                              .pins = pins,
                              .blamed = count,
                              .asked = clock_ms()};
    pthread_mutex_lock(&catalog->lock);
    bool ok = pin_all(&attempt);
    if (!ok) {
        begin_gathering(&attempt);
        ok = check_size(&attempt, err) && load_all(&attempt, err);
        end_gathering(&attempt);
        ok = ok && (pin_all(&attempt) || try_again(&attempt, err));
    }
    pthread_mutex_unlock(&catalog->lock);
    *blamed = attempt.blamed;
    return ok;
}
