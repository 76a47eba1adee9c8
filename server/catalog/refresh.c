#include "server/catalog/refresh.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "server/catalog/residency.h"
#include "server/catalog/store.h"
#include "server/text.h"

/* Only this thread replaces the entry's snapshot, so it reads that without the lock. */
struct refresh {
    struct entry *entry;
    struct catalog *catalog;
    double started;
    struct load load;
    bool has_slot; /* among the loads */
    bool has_published;
    bool is_too_large; /* the file that is being read was not admitted */
    struct content content;

    const struct location *location; /* NULL for what is built in */
    struct main_file file;           /* the one of its files that is being tried */
    bool may_grow;                   /* that one, while it is open */
    struct rejection *rejections;    /* those of the entry's that still hold, and new ones */
    json_t *faults;                  /* by name, of each file that was passed over */
    struct error reason;             /* why the newest was */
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

static json_t *checkpoint_json(const struct refresh *refresh, const struct checkpoint *checkpoint)
{
    bool is_numbered = checkpoint->iteration != ITERATION_NONE;
    return json_pack("{s:s++, s:o, s:O*}", "id", refresh->entry->id, "/", checkpoint->name,
                     "iteration", is_numbered ? json_integer(checkpoint->iteration) : json_null(),
                     "error", json_object_get(refresh->faults, checkpoint->name));
}

static json_t *run_json(const struct refresh *refresh, const struct checkpoint *shown)
{
    const struct checkpoints *files = &refresh->location->files;
    json_t *list = json_array();
    for (size_t i = files->count; i-- > 0;)
        json_array_append_new(list, checkpoint_json(refresh, &files->items[i]));
    return json_pack("{s:o, s:o}", "checkpoint", checkpoint_json(refresh, shown), "checkpoints",
                     list);
}

static void write_notice(const struct refresh *refresh, const struct checkpoint *shown,
                         struct snapshot *snapshot)
{
    bool is_run = refresh->location->kind == LOCATION_RUN;
    bool is_rewritten = json_object_get(refresh->faults, shown->name) != NULL;
    snprintf(snapshot->notice, sizeof snapshot->notice, "showing %s%.200s, because of %.600s",
             is_rewritten ? "an earlier version of " : "", is_run ? shown->name : snapshot->id,
             refresh->reason.message);
}

/* Makes a snapshot of content that was read from `shown`, with its settings as they are now. */
static bool publish(struct refresh *refresh, const struct checkpoint *shown, uint64_t digest,
                    const struct scene_info *info, struct error *err)
{
    const struct location *location = refresh->location;
    struct snapshot *snapshot = snapshot_create(refresh->entry->id, digest);
    if (!snapshot)
        return error_out_of_memory(err);
    if (info)
        snapshot->info = *info;
    if (info && !(location && location->folder.root->is_object))
        snapshot->cameras = camera_files_share(&refresh->catalog->cameras);
    if (info && location &&
        !snapshot_read_settings(snapshot, location, refresh->entry->snapshot, err)) {
        snapshot_release(snapshot);
        return false;
    }
    if (location && location->folder.root->uploads)
        snapshot->upload_etag = store_etag(&refresh->file.status);
    if (location && location->kind == LOCATION_RUN)
        snapshot->run = run_json(refresh, shown);
    if (location && refresh->reason.kind)
        write_notice(refresh, shown, snapshot);
    if (location && refresh->may_grow)
        notice_add(snapshot->notice, "the file may still be growing: a .splat does not state its "
                                     "length, this one was written within the last minute, and its "
                                     "file system does not tell whether the writer has finished");
    snapshot_set_version(snapshot);
    replace_snapshot(refresh, snapshot);
    refresh->has_published = true;
    return true;
}

static bool keep_content(struct refresh *refresh, struct error *err)
{
    const struct entry *entry = refresh->entry;
    return publish(refresh, &entry->loaded, entry->snapshot->digest,
                   entry->kind == CATALOG_SCENE ? &entry->snapshot->info : NULL, err);
}

static bool publish_content(struct refresh *refresh, const struct checkpoint *shown,
                            struct error *err)
{
    const struct content *content = &refresh->content;
    return publish(refresh, shown, content->digest,
                   content->scene ? scene_info(content->scene) : NULL, err);
}

static bool is_for_gpu(const struct refresh *refresh)
{
    struct demand demand = demand_of(refresh);
    return demand.is_resident || demand.wants_gpu;
}

static bool admit(void *context, const struct scene_cost *cost, struct error *err)
{
    struct refresh *refresh = context;
    bool ok = (!is_for_gpu(refresh) || residency_could_fit(refresh->catalog, cost, err)) &&
              load_reserve(&refresh->catalog->loads, &refresh->load, cost->host_bytes, err);
    refresh->is_too_large = !ok && err->kind == ERROR_MEMORY;
    return ok;
}

/* Takes over `sources`. */
static void reject(struct refresh *refresh, struct sources *sources, const struct error *reason)
{
    struct rejection *rejection = malloc(sizeof *rejection);
    if (!rejection) {
        bytes_free(&sources->siblings);
        return;
    }
    *rejection = (struct rejection){refresh->rejections, *sources, *reason};
    refresh->rejections = rejection;
}

/* A file that is too large for the GPU can still be described. */
static bool was_rejected(struct refresh *refresh, struct error *err)
{
    for (struct rejection **link = &refresh->entry->rejections, *rejection; (rejection = *link);
         link = &rejection->next) {
        if (rejection->sources.status.st_ino != refresh->file.status.st_ino ||
            (rejection->reason.kind == ERROR_MEMORY && !is_for_gpu(refresh)) ||
            !sources_are_unchanged(&rejection->sources, &refresh->file))
            continue;
        *link = rejection->next;
        rejection->next = refresh->rejections;
        refresh->rejections = rejection;
        *err = rejection->reason;
        return true;
    }
    return false;
}

static bool read_and_publish(struct refresh *refresh, const struct checkpoint *checkpoint,
                             struct error *err)
{
    struct entry *entry = refresh->entry;
    entry->progress.done = 0;
    refresh->is_too_large = false;
    if (!checkpoint)
        return content_builtin(entry->kind, entry->id, &refresh->content, err) &&
               publish_content(refresh, NULL, err);

    struct admission admission = {admit, refresh, refresh->catalog->loads.host_limit,
                                  &entry->progress};
    struct sources sources;
    bool is_read =
        content_read(entry->kind, &refresh->file, &admission, &refresh->content, &sources, err);
    if (is_read && publish_content(refresh, checkpoint, err)) {
        bytes_free(&entry->sources.siblings);
        entry->sources = sources;
        entry->loaded = *checkpoint;
        return true;
    }
    if (!is_read && (err->kind == ERROR_UNREADABLE || refresh->is_too_large))
        reject(refresh, &sources, err);
    else
        bytes_free(&sources.siblings);
    return false;
}

/* Whoever asks about a scene is likely to draw it next, but may not evict another's for that. */
static bool make_resident(const struct refresh *refresh, bool was_resident, struct error *err)
{
    struct entry *entry = refresh->entry;
    struct demand demand = demand_of(refresh);
    if (demand.is_resident || !(demand.wants_gpu || was_resident ||
                                residency_has_room(refresh->catalog, &entry->snapshot->info)))
        return true;
    struct resident *resident = resident_create(entry, &refresh->content, err);
    pthread_mutex_lock(&refresh->catalog->lock);
    entry->resident = resident;
    entry->closed_until = 0;
    entry->used = clock_ms();
    pthread_mutex_unlock(&refresh->catalog->lock);
    return resident != NULL;
}

static void end_load(struct refresh *refresh)
{
    content_free(&refresh->content);
    if (refresh->has_slot)
        load_end(&refresh->catalog->loads, &refresh->load);
    refresh->has_slot = false;
}

/* `checkpoint` is NULL for what is built in. */
static bool load(struct refresh *refresh, const struct checkpoint *checkpoint, struct error *err)
{
    struct catalog *catalog = refresh->catalog;
    bool was_resident = demand_of(refresh).is_resident;
    end_load(refresh);
    refresh->has_slot = load_begin(&catalog->loads, &refresh->load, &refresh->entry->asker, err);
    if (!refresh->has_slot)
        return false;
    double started = clock_ms();
    bool ok =
        read_and_publish(refresh, checkpoint, err) && make_resident(refresh, was_resident, err);
    double ms = clock_ms() - started;
    pthread_mutex_lock(&catalog->lock);
    catalog->counters.loads++;
    catalog->counters.load_failures += !ok;
    catalog->counters.load_seconds += ms / 1e3;
    pthread_mutex_unlock(&catalog->lock);
    char id[ID_SIZE];
    if (catalog->options.on_load && checkpoint && path_id(&refresh->file.path, id))
        catalog->options.on_load(catalog->options.context, id, ms, ok ? NULL : err);
    return ok;
}

static bool is_on_show(const struct refresh *refresh, const struct checkpoint *checkpoint)
{
    return demand_of(refresh).is_resident &&
           strcmp(checkpoint->name, refresh->entry->loaded.name) == 0;
}

static bool use_open_file(struct refresh *refresh, const struct checkpoint *checkpoint,
                          struct error *err)
{
    struct entry *entry = refresh->entry;
    if (entry->snapshot && sources_are_unchanged(&entry->sources, &refresh->file)) {
        entry->loaded = *checkpoint;
        struct demand demand = demand_of(refresh);
        if (!keep_content(refresh, err))
            return false;
        if (demand.is_resident || !demand.wants_gpu)
            return true;
    }
    return !was_rejected(refresh, err) &&
           content_await_quiet(&refresh->file,
                               is_on_show(refresh, checkpoint) ? &entry->sources : NULL, err) &&
           load(refresh, checkpoint, err);
}

static bool use_file(struct refresh *refresh, const struct checkpoint *checkpoint,
                     struct error *err)
{
    struct main_file *file = &refresh->file;
    if (!path_join(&refresh->location->folder, checkpoint->name, &file->path))
        return error_set(err, ERROR_NOT_FOUND, "its path is too long");
    file->fd = path_open_file(&file->path, &file->status, err);
    if (file->fd < 0)
        return false;
    refresh->may_grow = content_may_grow(file);
    bool ok = use_open_file(refresh, checkpoint, err);
    refresh->may_grow = false;
    close(file->fd);
    return ok;
}

static void pass_over(struct refresh *refresh, const struct checkpoint *checkpoint,
                      const struct error *fault)
{
    json_object_set_new(refresh->faults, checkpoint->name, text_to_json(fault->message));
    if (refresh->reason.kind)
        return;
    refresh->reason = *fault;
    error_prefix(&refresh->reason, "%s", checkpoint->name);
}

/* Uses the newest file that is whole. The version in memory outlives a bad successor. */
static bool refresh_files(struct refresh *refresh, struct error *err)
{
    const struct checkpoints *files = &refresh->location->files;
    for (const struct checkpoint *file = files->items; file < files->items + files->count; file++) {
        if (use_file(refresh, file, err))
            return true;
        if (err->kind == ERROR_CANCELLED || err->kind == ERROR_BUSY)
            return false;
        pass_over(refresh, file, err);
        bool is_gone = err->kind == ERROR_NOT_FOUND;
        if (!is_gone && (err->kind != ERROR_UNREADABLE || is_on_show(refresh, file)))
            break;
    }
    if (err->kind != ERROR_NOT_FOUND && demand_of(refresh).is_resident)
        return keep_content(refresh, err);
    if (files->count > 1 && err->kind == ERROR_UNREADABLE)
        *err = refresh->reason;
    return false;
}

static bool refresh_id(struct refresh *refresh, struct error *err)
{
    struct entry *entry = refresh->entry;
    struct location location;
    bool ok = false;
    if (locate(&refresh->catalog->roots, entry->kind, entry->id, &location, err)) {
        refresh->location = &location;
        refresh->faults = json_object();
        ok = refresh_files(refresh, err);
        json_decref(refresh->faults);
        refresh->location = NULL;
        location_free(&location);
    } else if (err->kind != ERROR_NOT_FOUND && err->kind != ERROR_UNREADABLE) {
        /* A fault of the system, such as too many open files, says nothing about this file. */
        ok = demand_of(refresh).is_resident;
    }
    rejections_free(entry->rejections);
    entry->rejections = refresh->rejections;
    bool is_put_off = !ok && err->kind == ERROR_CANCELLED && demand_of(refresh).is_resident;
    if (!ok && !refresh->has_published && !is_put_off)
        replace_snapshot(refresh, NULL);
    return ok;
}

static bool refresh_default(struct refresh *refresh, struct error *err)
{
    char id[ID_SIZE];
    if (!scan_default_scene(&refresh->catalog->roots, id, err))
        return false;
    struct snapshot *snapshot = snapshot_create(id, 0);
    replace_snapshot(refresh, snapshot);
    return snapshot || error_out_of_memory(err);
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
        return load(refresh, NULL, err);
    return refresh->entry->id[0] ? refresh_id(refresh, err) : refresh_default(refresh, err);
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
    end_load(&refresh);
}

bool refresh_start(struct entry *entry, struct error *err)
{
    if (entry->refresh == REFRESH_IDLE && catalog_spawn(entry->catalog, run, entry, err))
        entry->refresh = REFRESH_RUNNING;
    return entry->refresh != REFRESH_IDLE;
}
