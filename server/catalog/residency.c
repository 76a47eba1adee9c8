#include "server/catalog/residency.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "renderer/passes/transport.h"
#include "renderer/resources/memory.h"

enum {
    /* How long a load waits for frames to let go of the scenes that are in its way. A frame holds
     * its scene while it queues, so this is as long as a frame may. */
    ROOM_PATIENCE_MS = 30000,
    /* Overlapping frames never let go. After the first time, their scene is closed to new ones for
     * at most the second. */
    CLOSE_AFTER_MS = 1000,
    CLOSED_MS = 5000,
    STAGE_EXPECTED_MS = 60000,
};

void catalog_expect_light(struct catalog *catalog)
{
    catalog->expects_light = true;
}

/* No room is kept for a transport that could not be built even with the scene alone. */
static void count_scene(struct catalog *catalog, const struct scene_info *info,
                        struct scene_memory *scenes)
{
    scene_memory_add(scenes, info);
    uint64_t transport = transport_build_memory(info->count);
    if (catalog->expects_light &&
        memory_of_splats(info) + transport <= renderer_device(catalog->renderer)->memory_budget)
        scenes->transport = max_u64(scenes->transport, transport);
}

void residency_expect_stage(struct catalog *catalog, uint32_t splats)
{
    pthread_mutex_lock(&catalog->lock);
    double now = clock_ms();
    if (splats >= catalog->stage_splats || now > catalog->stage_expires) {
        catalog->stage_splats = splats;
        catalog->stage_expires = now + STAGE_EXPECTED_MS;
    }
    pthread_mutex_unlock(&catalog->lock);
}

/* Needs the lock. */
static void count_stage(const struct catalog *catalog, struct scene_memory *scenes)
{
    uint32_t splats = catalog->stage_splats;
    if (clock_ms() <= catalog->stage_expires)
        scene_memory_add_stage(scenes, splats,
                               catalog->expects_light ? transport_build_memory(splats) : 0,
                               renderer_device(catalog->renderer)->memory_budget);
}

static bool would_crowd_frames(struct catalog *catalog, const struct scene_info *info)
{
    if (!catalog->options.leaves_room_for_frames)
        return false;
    struct scene_memory scenes = {0};
    count_scene(catalog, info, &scenes);
    pthread_mutex_lock(&catalog->lock);
    for (const struct entry *entry = catalog->entries; entry; entry = entry->next)
        if (entry->resident && entry->resident->scene)
            count_scene(catalog, &entry->snapshot->info, &scenes);
    count_stage(catalog, &scenes);
    pthread_mutex_unlock(&catalog->lock);
    /* That counts old versions too, which frames still hold. */
    scenes.total = catalog->scene_bytes + memory_of_scene(info);
    return scene_memory_crowds_frames(&scenes, renderer_device(catalog->renderer)->memory_budget);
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

bool residency_could_fit(struct catalog *catalog, const struct scene_cost *cost, struct error *err)
{
    struct renderer *renderer = attached_renderer(catalog, false);
    uint64_t budget = renderer ? renderer_device(renderer)->memory_budget : UINT64_MAX;
    return cost->gpu_bytes <= budget ||
           error_set(err, ERROR_MEMORY,
                     "its %u splats need %" PRIu64 " MiB, and the GPU memory budget is %" PRIu64
                     " MiB (--gpu-memory)",
                     cost->splats, divide_up(cost->gpu_bytes, MIB), budget / MIB);
}

bool residency_has_room(struct catalog *catalog, const struct scene_info *info)
{
    struct renderer *renderer = attached_renderer(catalog, false);
    if (!renderer)
        return false;
    struct renderer_status status = renderer_status(renderer);
    return status.memory_used + memory_of_splats(info) <= status.device->memory_budget &&
           !would_crowd_frames(catalog, info);
}

bool entry_is_closed(const struct entry *entry)
{
    return entry->resident && entry->closed_until > 0 && clock_ms() < entry->closed_until;
}

/* Waiters are about to take hold of what a finished refresh left for them. */
static bool is_evictable(const struct entry *entry)
{
    return entry->resident && entry->resident->references == 1 &&
           (entry->gpu_waiters == 0 || entry->refresh != REFRESH_IDLE || entry_is_closed(entry));
}

static bool gathering_has(const struct gathering *gathering, const struct entry *entry)
{
    for (size_t i = 0; i < gathering->count && entry->kind == CATALOG_SCENE; i++)
        if (strcmp(gathering->ids[i], entry->id) == 0)
            return true;
    return false;
}

/* Needs the lock. Whether some request is gathering both; NULL stands for any scene. */
static bool are_gathered(const struct entry *entry, const struct entry *other)
{
    for (const struct gathering *at = entry->catalog->gatherings; at; at = at->next)
        if ((!other || gathering_has(at, other)) && gathering_has(at, entry))
            return true;
    return false;
}

/* Needs the lock. Whether there are scenes on the GPU, and all are being gathered with `other`. */
static bool are_all_gathered(const struct catalog *catalog, const struct entry *other)
{
    uint64_t bytes = 0;
    for (const struct entry *entry = catalog->entries; entry; entry = entry->next)
        if (entry->resident && are_gathered(entry, other))
            bytes += entry->resident->scene_bytes;
    return bytes > 0 && bytes == catalog->scene_bytes;
}

struct eviction {
    double time;               /* only what was last used by then goes */
    bool spares_gathered;      /* scenes that are being gathered stay, */
    const struct entry *mates; /* or if this is set, those being gathered with it */
};

/* Needs the lock. Takes the least recently used. */
static struct resident *take_victim(struct catalog *catalog, struct eviction eviction)
{
    struct entry *oldest = NULL;
    for (struct entry *entry = catalog->entries; entry; entry = entry->next)
        if (is_evictable(entry) && entry->used <= (oldest ? oldest->used : eviction.time) &&
            !(eviction.spares_gathered && are_gathered(entry, eviction.mates)))
            oldest = entry;
    if (!oldest)
        return NULL;
    struct resident *victim = oldest->resident;
    oldest->resident = NULL;
    catalog->counters.evictions++;
    return victim;
}

static bool evict_one(struct catalog *catalog, struct eviction eviction)
{
    pthread_mutex_lock(&catalog->lock);
    struct resident *victim = take_victim(catalog, eviction);
    pthread_mutex_unlock(&catalog->lock);
    bool found = victim != NULL;
    resident_release(victim);
    return found;
}

bool catalog_reclaim(void *catalog)
{
    return evict_one(catalog, (struct eviction){INFINITY, .spares_gathered = true}) ||
           evict_one(catalog, (struct eviction){.time = INFINITY});
}

void catalog_trim(struct catalog *catalog, double idle_ms)
{
    double time = clock_ms() - idle_ms;
    while (evict_one(catalog, (struct eviction){time, .spares_gathered = true}))
        continue;
    pthread_mutex_lock(&catalog->lock);
    for (struct entry **link = &catalog->entries, *entry; (entry = *link);) {
        if (entry->resident || entry_is_in_use(entry) || entry->asked > time) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        entry_destroy(entry);
    }
    pthread_mutex_unlock(&catalog->lock);
}

/* Needs the lock. Closes the largest scene that frames are holding, of those in the way of a load.
 */
static void close_a_scene(const struct entry *loading)
{
    struct catalog *catalog = loading->catalog;
    struct entry *chosen = NULL;
    for (struct entry *entry = catalog->entries; entry; entry = entry->next) {
        if (entry_is_closed(entry))
            return;
        if (entry->resident && entry->resident->references > 1 && !are_gathered(entry, loading) &&
            entry->resident->scene_bytes > (chosen ? chosen->resident->scene_bytes : 0))
            chosen = entry;
    }
    if (chosen)
        chosen->closed_until = clock_ms() + CLOSED_MS;
}

/* Needs the lock. Another request's gathered scenes go only when there are no others to wait for.
 */
static struct resident *take_victim_for(const struct entry *loading)
{
    const struct entry *mates = are_all_gathered(loading->catalog, NULL) ? loading : NULL;
    return take_victim(loading->catalog,
                       (struct eviction){INFINITY, .spares_gathered = true, .mates = mates});
}

/* Whether any GPU memory has come free since `freed` residents had gone, or could be made to. */
static bool await_room(const struct entry *loading, uint64_t freed, double deadline)
{
    struct catalog *catalog = loading->catalog;
    struct resident *victim = NULL;
    double closing = clock_ms() + CLOSE_AFTER_MS;
    catalog->short_of_room++;
    pthread_mutex_lock(&catalog->lock);
    while (catalog->residents_freed == freed && catalog->residents_made > freed &&
           !(victim = take_victim_for(loading)) && !are_all_gathered(catalog, loading) &&
           !catalog->stopped && clock_ms() < deadline) {
        if (clock_ms() >= closing) {
            close_a_scene(loading);
            closing = clock_ms() + 2 * CLOSED_MS;
        }
        catalog_nap(catalog, fmin(closing, deadline) - clock_ms());
    }
    pthread_mutex_unlock(&catalog->lock);
    catalog->short_of_room--;
    resident_release(victim);
    return catalog->residents_freed != freed;
}

/* One at a time: two that each got half of their memory would both fail. */
static bool upload(const struct content *content, bool may_crowd, struct resident *resident,
                   struct error *err)
{
    struct catalog *catalog = resident->catalog;
    pthread_mutex_lock(&catalog->gpu_upload_lock);
    if (content->scene && !may_crowd && would_crowd_frames(catalog, scene_info(content->scene)))
        error_set(err, ERROR_MEMORY, "it would leave no room for frames");
    else if (content->scene)
        resident->scene = renderer_upload_scene(catalog->renderer, content->scene, err);
    else
        resident->env = renderer_upload_env(catalog->renderer, content->map, err);
    bool ok = resident->scene || resident->env;
    resident->scene_bytes = resident->scene ? memory_of_scene(scene_info(content->scene)) : 0;
    catalog->scene_bytes += resident->scene_bytes;
    catalog->residents_made += ok;
    pthread_mutex_unlock(&catalog->gpu_upload_lock);
    return ok;
}

struct resident *resident_create(const struct entry *entry, const struct content *content,
                                 struct error *err)
{
    struct catalog *catalog = entry->catalog;
    if (!attached_renderer(catalog, true)) {
        error_stopping(err);
        return NULL;
    }
    const struct scene_info *info = content->scene ? scene_info(content->scene) : NULL;
    if (info &&
        !residency_could_fit(
            catalog,
            &(struct scene_cost){.splats = info->count, .gpu_bytes = memory_of_splats(info)}, err))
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
        if (upload(content, false, resident, err))
            return resident;
    } while (err->kind == ERROR_MEMORY && await_room(entry, freed, deadline));
    /* A tight fit is better than a refusal. */
    if (err->kind == ERROR_MEMORY && attached_renderer(catalog, false) &&
        upload(content, true, resident, err))
        return resident;
    free(resident);
    return NULL;
}
