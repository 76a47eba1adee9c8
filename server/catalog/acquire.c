/* Takes hold of what a frame needs. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "renderer/params/param_table.h"
#include "renderer/params/rules.h"
#include "server/catalog/builtins.h"
#include "server/catalog/refresh.h"
#include "server/catalog/residency.h"

enum {
    /* Past the first age a request starts a check, and past the second it waits for one. */
    RECHECK_MS = 400,
    TRUST_MS = 1000,
    REPORT_MS = 100,
};

/* One thing that a query needs, as of the time when it was asked. */
struct need {
    enum catalog_kind kind;
    const char *id;
    bool on_gpu;
    double asked;
};

struct waiting {
    const struct catalog_progress *progress;
    double reported;
    const struct catalog_query *query;
};

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

struct catalog_query catalog_query_of(struct frame_params *params)
{
    return (struct catalog_query){.scene = params->scene, .env = params->env, .params = params};
}

/* The captured light belongs to the scene, and the renderer makes its map. */
static bool names_a_stored_map(const char *id)
{
    return id && id[0] && strcmp(id, ENV_CAPTURED) != 0;
}

static double age_at(const struct entry *entry, double time)
{
    return entry->is_builtin ? 0 : time - entry->checked;
}

static enum entry_state state_at(const struct entry *entry, double time)
{
    if (!entry->snapshot)
        return ENTRY_UNREAD;
    if (age_at(entry, time) > TRUST_MS)
        return ENTRY_STALE;
    return entry->resident && !entry_is_closed(entry) ? ENTRY_RESIDENT : ENTRY_DESCRIBED;
}

static bool pin_if_current(struct entry *entry, const struct need *need, struct catalog_pin *pin)
{
    enum entry_state state = state_at(entry, need->asked);
    if (state != ENTRY_RESIDENT && (state != ENTRY_DESCRIBED || need->on_gpu))
        return false;
    struct error ignored;
    if (age_at(entry, need->asked) > RECHECK_MS)
        refresh_start(entry, &ignored);
    entry->asked = need->asked;
    pin->snapshot = entry->snapshot;
    pin->snapshot->references++;
    if (need->on_gpu) {
        entry->used = fmax(entry->used, need->asked);
        pin->resident = entry->resident;
        pin->resident->references++;
    }
    return true;
}

static struct entry *entry_add(struct catalog *catalog, const struct need *need, struct error *err)
{
    struct entry *entry = calloc(1, sizeof *entry);
    if (!entry) {
        error_out_of_memory(err);
        return NULL;
    }
    entry->catalog = catalog;
    entry->kind = need->kind;
    snprintf(entry->id, sizeof entry->id, "%s", need->id);
    entry->is_builtin = is_builtin_id(need->kind, need->id);
    entry->checked = -INFINITY;
    entry->next = catalog->entries;
    catalog->entries = entry;
    return entry;
}

static void await_change(struct entry *entry, struct waiting *waiting)
{
    struct catalog *catalog = entry->catalog;
    if (!waiting->progress) {
        catalog_nap(catalog, REPORT_MS);
    } else if (clock_ms() - waiting->reported < REPORT_MS) {
        catalog_nap(catalog, waiting->reported + REPORT_MS - clock_ms());
    } else {
        waiting->reported = clock_ms();
        double fraction = entry_loaded_share(entry);
        pthread_mutex_unlock(&catalog->lock);
        waiting->progress->report(waiting->progress->context, fraction);
        pthread_mutex_lock(&catalog->lock);
    }
}

/* A failure is never remembered here: a file that has just appeared is found at once. */
static bool await_pin(struct entry *entry, const struct need *need, struct waiting *waiting,
                      struct catalog_pin *pin, struct error *err)
{
    uint64_t failures = entry->failures;
    while (!entry->catalog->stopped) {
        if (pin_if_current(entry, need, pin))
            return true;
        if (entry->failures != failures) {
            *err = entry->failure;
            return false;
        }
        const struct catalog_query *query = waiting->query;
        if (query->is_abandoned && query->is_abandoned(query->context))
            return error_set(err, ERROR_CANCELLED, "the client has gone");
        if (!(need->on_gpu && entry_is_closed(entry)) && !refresh_start(entry, err))
            return false;
        await_change(entry, waiting);
    }
    return error_stopping(err);
}

/* Needs the lock. */
static bool take(struct catalog *catalog, const struct need *need, struct waiting *waiting,
                 struct catalog_pin *pin, struct error *err)
{
    struct entry *entry = entry_find(catalog, need->kind, need->id);
    if (strlen(need->id) >= ID_SIZE)
        return error_set(err, ERROR_NOT_FOUND, "no id is longer than %d bytes", ID_SIZE - 1);
    if (!entry && !(entry = entry_add(catalog, need, err)))
        return false;
    entry->asked = need->asked;
    struct gate_usage *user = waiting->query->usage;
    entry->asker.user = entry->waiters == 0 || entry->asker.user == user ? user : NULL;
    entry->asker.has_gone = false;
    entry->waiters++;
    entry->gpu_waiters += need->on_gpu;
    bool ok = await_pin(entry, need, waiting, pin, err);
    entry->waiters--;
    entry->gpu_waiters -= need->on_gpu;
    entry->asker.has_gone = entry->waiters == 0 && !ok;
    entry_drop_if_empty(entry);
    return ok;
}

/* The scene is pinned only if all went well. The map comes first, since a wrong id should not wait
 * for a large scene. */
static void take_all(struct catalog *catalog, const struct catalog_query *query,
                     struct waiting *waiting, struct catalog_hold *hold, struct error *err)
{
    double now = clock_ms();
    struct need env = {CATALOG_ENV, or_empty(query->env), !query->info_only, now};
    struct need scene = {CATALOG_SCENE, or_empty(query->scene), !query->info_only, now};
    struct catalog_pin first = {0};
    pthread_mutex_lock(&catalog->lock);
    bool ok =
        !names_a_stored_map(env.id) || take(catalog, &env, waiting, &hold->pins[CATALOG_ENV], err);
    if (ok && !scene.id[0])
        ok = take(catalog, &(struct need){CATALOG_SCENE, "", false, now}, waiting, &first, err);
    if (first.snapshot)
        scene.id = first.snapshot->id;
    if (ok)
        take(catalog, &scene, waiting, &hold->pins[CATALOG_SCENE], err);
    pthread_mutex_unlock(&catalog->lock);
    snapshot_release(first.snapshot);
}

static bool take_map(struct catalog *catalog, const char *id, struct waiting *waiting,
                     struct catalog_hold *hold, struct error *err)
{
    if (!names_a_stored_map(id))
        return true;
    struct need env = {CATALOG_ENV, id, true, clock_ms()};
    pthread_mutex_lock(&catalog->lock);
    bool ok = take(catalog, &env, waiting, &hold->pins[CATALOG_ENV], err);
    pthread_mutex_unlock(&catalog->lock);
    return ok;
}

/* A map that only the view names is taken last. */
static bool apply_view(struct catalog *catalog, struct waiting *waiting, struct catalog_hold *hold,
                       struct error *err)
{
    const struct snapshot *scene = hold->pins[CATALOG_SCENE].snapshot;
    const struct view *view = &scene->view;
    struct frame_params *params = waiting->query->params;
    if (!params || !view->name[0])
        return true;
    if (!view_is_usable(view))
        return waiting->query->info_only || error_set(err, ERROR_UNREADABLE, "%s: %s: %s",
                                                      scene->id, view->name, view->fault.message);
    params_take_pinned(params, &view->params);
    if (waiting->query->info_only || hold->pins[CATALOG_ENV].snapshot)
        return true;
    return take_map(catalog, params->env, waiting, hold, err) ||
           error_prefix(err, "%s: %s", scene->id, view->name);
}

static bool choose_cameras(const struct catalog_query *query, struct catalog_hold *hold,
                           struct error *err)
{
    const struct snapshot *scene = hold->pins[CATALOG_SCENE].snapshot;
    const struct frame_params *params = query->params;
    if (!params)
        params = view_is_usable(&scene->view) ? &scene->view.params : frame_params_initial();
    return snapshot_choose_cameras(scene, params, &hold->cameras, err) ||
           error_prefix(err, "%s", scene->id);
}

static void gather_notices(struct catalog_hold *hold)
{
    const struct snapshot *scene = hold->pins[CATALOG_SCENE].snapshot;
    notice_add(hold->notice, scene->notice);
    const struct camera_file *cameras = scene->cameras.standard;
    if (hold->cameras || !cameras)
        return;
    struct error fault = cameras->fault;
    error_prefix(&fault, "up and the first view do without the cameras, because of %s",
                 cameras->name);
    notice_add(hold->notice, fault.message);
}

static void hold_map(struct catalog_hold *hold)
{
    const struct catalog_pin *pin = &hold->pins[CATALOG_ENV];
    hold->env = pin->resident ? pin->resident->env : NULL;
    hold->env_version = pin->snapshot ? pin->snapshot->version : "";
    notice_add(hold->notice, pin->snapshot ? pin->snapshot->notice : NULL);
}

bool catalog_acquire_wait(struct catalog *catalog, const struct catalog_query *query,
                          const struct catalog_progress *progress, struct catalog_hold *hold,
                          struct error *err)
{
    *hold = (struct catalog_hold){0};
    const struct catalog_pin *scene = &hold->pins[CATALOG_SCENE];
    struct waiting waiting = {progress, clock_ms(), query};
    take_all(catalog, query, &waiting, hold, err);
    if (!scene->snapshot || !apply_view(catalog, &waiting, hold, err) ||
        !choose_cameras(query, hold, err)) {
        catalog_release(catalog, hold);
        return false;
    }
    gather_notices(hold);
    hold->scene_id = scene->snapshot->id;
    hold->scene_version = scene->snapshot->version;
    hold->upload_etag = &scene->snapshot->upload_etag;
    hold->info = &scene->snapshot->info;
    hold->scene = scene->resident ? scene->resident->scene : NULL;
    hold_map(hold);
    return true;
}

bool catalog_acquire_map(struct catalog *catalog, const struct catalog_query *query,
                         struct catalog_hold *hold, struct error *err)
{
    *hold = (struct catalog_hold){0};
    if (!take_map(catalog, query->env, &(struct waiting){.query = query}, hold, err))
        return false;
    hold_map(hold);
    return true;
}

void catalog_release(struct catalog *catalog, struct catalog_hold *hold)
{
    for (size_t kind = 0; kind < CATALOG_KINDS; kind++) {
        resident_release(hold->pins[kind].resident);
        snapshot_release(hold->pins[kind].snapshot);
    }
    *hold = (struct catalog_hold){0};
    if (catalog->short_of_room > 0) {
        pthread_mutex_lock(&catalog->lock);
        pthread_cond_broadcast(&catalog->changed);
        pthread_mutex_unlock(&catalog->lock);
    }
}

struct prefetch {
    struct catalog *catalog;
    enum catalog_kind kind;
    char id[ID_SIZE];
};

static void prefetch(void *argument)
{
    struct prefetch *job = argument;
    struct catalog_hold hold = {0};
    struct error ignored;
    if (job->kind == CATALOG_SCENE)
        catalog_acquire_wait(job->catalog, &(struct catalog_query){.scene = job->id}, NULL, &hold,
                             &ignored);
    else
        catalog_acquire_map(job->catalog, &(struct catalog_query){.env = job->id}, &hold, &ignored);
    catalog_release(job->catalog, &hold);
    free(job);
}

/* It is only a head start: a failure shows when the same is acquired. */
static void start_prefetch(struct catalog *catalog, enum catalog_kind kind, const char *id)
{
    struct prefetch *job = malloc(sizeof *job);
    if (!job)
        return;
    *job = (struct prefetch){.catalog = catalog, .kind = kind};
    snprintf(job->id, sizeof job->id, "%s", id);
    struct error ignored;
    pthread_mutex_lock(&catalog->lock);
    if (!catalog_spawn(catalog, prefetch, job, &ignored))
        free(job);
    pthread_mutex_unlock(&catalog->lock);
}

void catalog_prefetch(struct catalog *catalog, const struct catalog_query *query)
{
    start_prefetch(catalog, CATALOG_SCENE, or_empty(query->scene));
    if (names_a_stored_map(query->env))
        start_prefetch(catalog, CATALOG_ENV, query->env);
}
