#include "server/catalog/refresh.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "server/catalog/residency.h"
#include "server/catalog/scan.h"
#include "server/catalog/store.h"

/* Only this thread replaces the entry's snapshot, so it reads that without the lock. */
struct refresh {
    struct entry *entry;
    struct catalog *catalog;
    double started;
    const struct location *location; /* NULL for what is built in */
    bool is_reading;
    unsigned turn; /* while it is */
    struct content content;
};

struct demand {
    bool is_resident, wants_gpu;
};

static struct demand demand_of(const struct refresh *refresh)
{
    pthread_mutex_lock(&refresh->catalog->lock);
    struct demand demand = {refresh->entry->resident != NULL, refresh->entry->gpu_waiters > 0};
    pthread_mutex_unlock(&refresh->catalog->lock);
    return demand;
}

/* Takes over `snapshot`, which may be NULL. The GPU's copy goes unless it shows the same. */
static void replace_snapshot(const struct refresh *refresh, struct snapshot *snapshot)
{
    struct entry *entry = refresh->entry;
    struct snapshot *old = entry->snapshot;
    struct resident *resident = NULL;
    pthread_mutex_lock(&refresh->catalog->lock);
    if (!snapshot || !old || snapshot->digest != old->digest) {
        resident = entry->resident;
        entry->resident = NULL;
    }
    entry->snapshot = snapshot;
    pthread_mutex_unlock(&refresh->catalog->lock);
    snapshot_release(old);
    resident_release(resident);
}

/* Makes a snapshot of the given content and the camera files as they are now. */
static bool publish(const struct refresh *refresh, const char *id, uint64_t digest,
                    const struct scene_info *info, struct error *err)
{
    static const struct camera_files none;
    const struct entry *entry = refresh->entry;
    struct snapshot *snapshot = calloc(1, sizeof *snapshot);
    if (!snapshot)
        return error_out_of_memory(err);
    snapshot->references = 1;
    snapshot->digest = digest;
    snprintf(snapshot->id, sizeof snapshot->id, "%s", id);
    if (refresh->location && refresh->location->file.root->uploads)
        snapshot->upload_etag = store_etag(&refresh->location->status);
    if (info) {
        snapshot->info = *info;
        snapshot->cameras = camera_files_share(&refresh->catalog->cameras);
    }
    if (info && refresh->location &&
        !camera_files_read(refresh->location, entry->snapshot ? &entry->snapshot->cameras : &none,
                           &snapshot->cameras, err)) {
        snapshot_release(snapshot);
        return false;
    }
    snprintf(snapshot->version, sizeof snapshot->version, "%016" PRIx64,
             camera_files_digest(&snapshot->cameras, digest));
    replace_snapshot(refresh, snapshot);
    return true;
}

static bool keep_content(const struct refresh *refresh, struct error *err)
{
    const struct entry *entry = refresh->entry;
    return entry->kind == CATALOG_ENV ||
           publish(refresh, entry->id, entry->snapshot->digest, &entry->snapshot->info, err);
}

static void swap_sources(struct entry *entry)
{
    struct sources kept = entry->loaded;
    entry->loaded = entry->rejected;
    entry->rejected = kept;
}

/* Files count as rejected until they have been published. */
static bool read_and_publish(struct refresh *refresh, struct error *err)
{
    struct entry *entry = refresh->entry;
    struct content *content = &refresh->content;
    entry->rejection.kind = ERROR_NONE;
    entry->progress.done = 0;
    if (refresh->location ? !content_read(entry->kind, refresh->location, &entry->progress, content,
                                          &entry->rejected, err)
                          : !content_builtin(entry->kind, entry->id, content, err)) {
        if (err->kind == ERROR_UNREADABLE)
            entry->rejection = *err;
        return false;
    }
    if (!publish(refresh, entry->id, content->digest,
                 content->scene ? scene_info(content->scene) : NULL, err))
        return false;
    swap_sources(entry);
    return true;
}

/* Whoever asks about a scene is likely to draw it next, but may not evict another's for that. */
static bool make_resident(const struct refresh *refresh, bool was_resident, struct error *err)
{
    struct entry *entry = refresh->entry;
    struct demand demand = demand_of(refresh);
    if (demand.is_resident || !(demand.wants_gpu || was_resident ||
                                residency_has_room(refresh->catalog, &entry->snapshot->info)))
        return true;
    struct resident *resident = resident_create(refresh->catalog, &refresh->content, err);
    pthread_mutex_lock(&refresh->catalog->lock);
    entry->resident = resident;
    entry->closed_until = 0;
    entry->used = clock_ms();
    pthread_mutex_unlock(&refresh->catalog->lock);
    return resident != NULL;
}

static bool load(struct refresh *refresh, bool was_resident, struct error *err)
{
    struct catalog *catalog = refresh->catalog;
    if (!catalog_begin_reading(catalog, &refresh->entry->claim, &refresh->turn, err))
        return false;
    refresh->is_reading = true;
    double started = clock_ms();
    bool ok = read_and_publish(refresh, err) && make_resident(refresh, was_resident, err);
    double ms = clock_ms() - started;
    pthread_mutex_lock(&catalog->lock);
    catalog->counters.loads++;
    catalog->counters.load_failures += !ok;
    catalog->counters.load_seconds += ms / 1e3;
    pthread_mutex_unlock(&catalog->lock);
    if (catalog->options.on_load && refresh->location)
        catalog->options.on_load(catalog->options.context, refresh->entry->id, ms, ok ? NULL : err);
    return ok;
}

static bool refresh_file(struct refresh *refresh, struct error *err)
{
    struct entry *entry = refresh->entry;
    struct demand demand = demand_of(refresh);
    enum freshness freshness = sources_compare(&entry->loaded, refresh->location);
    if (entry->snapshot && freshness == SOURCES_SAME) {
        if (demand.is_resident || !demand.wants_gpu)
            return keep_content(refresh, err);
        return keep_content(refresh, err) &&
               residency_could_fit(refresh->catalog, &entry->snapshot->info, err) &&
               load(refresh, false, err);
    }
    if (demand.is_resident && freshness == SOURCES_CHANGING)
        return true;
    if (entry->rejection.kind &&
        sources_compare(&entry->rejected, refresh->location) == SOURCES_SAME)
        *err = entry->rejection;
    else if (load(refresh, demand.is_resident, err))
        return true;
    /* The last good version outlives a bad file for as long as it is in memory. */
    if (entry->snapshot && demand_of(refresh).is_resident)
        return keep_content(refresh, err);
    if (entry->snapshot && sources_compare(&entry->loaded, refresh->location) != SOURCES_SAME)
        replace_snapshot(refresh, NULL);
    return false;
}

static bool refresh_id(struct refresh *refresh, struct error *err)
{
    struct entry *entry = refresh->entry;
    struct location location;
    if (locate(&refresh->catalog->roots, entry->kind, entry->id, &location, err)) {
        refresh->location = &location;
        bool ok = refresh_file(refresh, err);
        refresh->location = NULL;
        close(location.fd);
        return ok;
    }
    /* A fault of the system, such as too many open files, says nothing about this file. */
    if (err->kind != ERROR_NOT_FOUND && err->kind != ERROR_UNREADABLE)
        return demand_of(refresh).is_resident;
    entry->rejection.kind = ERROR_NONE;
    replace_snapshot(refresh, NULL);
    return false;
}

static void blame(const struct entry *entry, struct error *err)
{
    bool is_scene = entry->kind == CATALOG_SCENE;
    if (err->kind == ERROR_NOT_FOUND) {
        error_prefix(err, "there is no %s \"%s\"", is_scene ? "scene" : "environment map",
                     entry->id);
        snprintf(err->field, sizeof err->field, "%s", is_scene ? "scene" : "env");
    } else if (err->kind != ERROR_BUSY) {
        error_prefix(err, "%s", entry->id);
    }
}

static bool refresh_entry(struct refresh *refresh, struct error *err)
{
    if (refresh->entry->is_builtin)
        return load(refresh, false, err);
    if (refresh->entry->id[0])
        return refresh_id(refresh, err);
    char id[ID_SIZE];
    return scan_default_scene(&refresh->catalog->roots, id, err) &&
           publish(refresh, id, 0, NULL, err);
}

static void run(void *argument)
{
    struct entry *entry = argument;
    struct catalog *catalog = entry->catalog;
    struct refresh refresh = {.entry = entry, .catalog = catalog, .started = clock_ms()};
    struct error err = {0};
    bool ok = refresh_entry(&refresh, &err);
    if (!ok)
        blame(entry, &err);

    pthread_mutex_lock(&catalog->lock);
    bool counts = entry->refresh == REFRESH_RUNNING;
    entry->refresh = REFRESH_IDLE;
    /* A snapshot that did not fit on the GPU is still the current one. */
    if (counts && (ok || !entry->resident))
        entry->checked = refresh.started;
    if (counts && !ok && err.kind != ERROR_CANCELLED) {
        entry->failure = err;
        entry->failures++;
    }
    entry_drop_if_empty(entry);
    pthread_cond_broadcast(&catalog->changed);
    pthread_mutex_unlock(&catalog->lock);

    /* Unmapping a large scene takes a while, so the waiters go first. */
    content_free(&refresh.content);
    if (refresh.is_reading)
        catalog_end_reading(catalog, refresh.turn);
}

bool refresh_start(struct entry *entry, struct error *err)
{
    if (entry->refresh == REFRESH_IDLE && catalog_spawn(entry->catalog, run, entry, err))
        entry->refresh = REFRESH_RUNNING;
    return entry->refresh != REFRESH_IDLE;
}
