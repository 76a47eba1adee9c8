#include "server/catalog/residency.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"

/* How long a load waits for frames to let go of the scenes that are in its way. A frame holds its
 * scene while it queues, so this is as long as a frame may. */
enum { ROOM_PATIENCE_MS = 30000 };

static uint64_t scene_bytes(const struct scene_info *info)
{
    return (uint64_t)info->chunk_count * CHUNK_SPLATS * scene_plane_count(info) * sizeof(uint32_t);
}

static struct renderer *attached_renderer(struct catalog *catalog, bool wait)
{
    pthread_mutex_lock(&catalog->lock);
    while (wait && !catalog->renderer && !catalog->stopped)
        pthread_cond_wait(&catalog->changed, &catalog->lock);
    struct renderer *renderer = catalog->stopped ? NULL : catalog->renderer;
    pthread_mutex_unlock(&catalog->lock);
    return renderer;
}

bool residency_could_fit(struct catalog *catalog, const struct scene_info *info, struct error *err)
{
    struct renderer *renderer = attached_renderer(catalog, false);
    uint64_t budget = renderer ? renderer_status(renderer).device->memory_budget : UINT64_MAX;
    return scene_bytes(info) <= budget ||
           error_set(err, ERROR_MEMORY,
                     "its %u splats need %" PRIu64 " MiB, and the GPU memory budget is %" PRIu64
                     " MiB (--gpu-memory)",
                     info->count, divide_up(scene_bytes(info), MIB), budget / MIB);
}

bool residency_has_room(struct catalog *catalog, const struct scene_info *info)
{
    struct renderer *renderer = attached_renderer(catalog, false);
    if (!renderer)
        return false;
    struct renderer_status status = renderer_status(renderer);
    return status.memory_used + scene_bytes(info) <= status.device->memory_budget;
}

/* Waiters are about to take hold of what a finished refresh left for them. */
static bool is_evictable(const struct entry *entry)
{
    return entry->resident && entry->resident->references == 1 &&
           (entry->gpu_waiters == 0 || entry->refreshing);
}

/* Needs the lock. Takes the least recently used of those that were last used by `time`. */
static struct resident *take_victim(struct catalog *catalog, double time)
{
    struct entry *oldest = NULL;
    for (struct entry *entry = catalog->entries; entry; entry = entry->next)
        if (is_evictable(entry) && entry->used <= (oldest ? oldest->used : time))
            oldest = entry;
    if (!oldest)
        return NULL;
    struct resident *victim = oldest->resident;
    oldest->resident = NULL;
    catalog->counters.evictions++;
    return victim;
}

static bool evict_one(struct catalog *catalog, double time)
{
    pthread_mutex_lock(&catalog->lock);
    struct resident *victim = take_victim(catalog, time);
    pthread_mutex_unlock(&catalog->lock);
    bool found = victim != NULL;
    resident_release(victim);
    return found;
}

bool catalog_reclaim(void *catalog)
{
    return evict_one(catalog, INFINITY);
}

void catalog_trim(struct catalog *catalog, double idle_ms)
{
    double time = clock_ms() - idle_ms;
    while (evict_one(catalog, time))
        continue;
    pthread_mutex_lock(&catalog->lock);
    for (struct entry **link = &catalog->entries, *entry; (entry = *link);) {
        if (entry->resident || entry->refreshing || entry->waiters > 0 || entry->asked > time) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        entry_destroy(entry);
    }
    pthread_mutex_unlock(&catalog->lock);
}

/* Whether any GPU memory has come free since `freed` residents had gone, or could be made to. */
static bool await_room(struct catalog *catalog, uint64_t freed, double deadline)
{
    struct resident *victim = NULL;
    catalog->short_of_room++;
    pthread_mutex_lock(&catalog->lock);
    while (catalog->residents_freed == freed && catalog->residents_made > freed &&
           !(victim = take_victim(catalog, INFINITY)) && !catalog->stopped && clock_ms() < deadline)
        catalog_nap(catalog, deadline - clock_ms());
    pthread_mutex_unlock(&catalog->lock);
    catalog->short_of_room--;
    resident_release(victim);
    return catalog->residents_freed != freed;
}

/* One at a time: two that each got half of their memory would both fail. */
static bool upload(const struct content *content, struct resident *resident, struct error *err)
{
    struct catalog *catalog = resident->catalog;
    pthread_mutex_lock(&catalog->gpu_upload_lock);
    if (content->scene)
        resident->scene = renderer_upload_scene(catalog->renderer, content->scene, err);
    else
        resident->env = renderer_upload_env(catalog->renderer, content->map, err);
    bool ok = resident->scene || resident->env;
    catalog->residents_made += ok;
    pthread_mutex_unlock(&catalog->gpu_upload_lock);
    return ok;
}

struct resident *resident_create(struct catalog *catalog, const struct content *content,
                                 struct error *err)
{
    if (!attached_renderer(catalog, true)) {
        error_stopping(err);
        return NULL;
    }
    if (content->scene && !residency_could_fit(catalog, scene_info(content->scene), err))
        return NULL;
    struct resident *resident = malloc(sizeof *resident);
    if (!resident) {
        error_out_of_memory(err);
        return NULL;
    }
    *resident = (struct resident){.references = 1, .catalog = catalog};
    double deadline = clock_ms() + ROOM_PATIENCE_MS;
    uint64_t freed;
    do {
        freed = catalog->residents_freed;
        if (upload(content, resident, err))
            return resident;
    } while (err->kind == ERROR_MEMORY && await_room(catalog, freed, deadline));
    free(resident);
    return NULL;
}
