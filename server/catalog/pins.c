#include "server/catalog/pins.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"
#include "server/catalog/builtins.h"
#include "server/catalog/refresh.h"
#include "server/catalog/residency.h"

enum {
    /* Past the first age a request starts a check, and past the second it waits for one. */
    RECHECK_MS = 400,
    TRUST_MS = 1000,
    REPORT_MS = 100,
};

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

bool pin_if_current(struct entry *entry, const struct need *need, struct catalog_pin *pin)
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

static bool check_is_wanted(const struct catalog_query *query, struct error *err)
{
    return !(query->is_abandoned && query->is_abandoned(query->context)) ||
           error_set(err, ERROR_CANCELLED, "the client has gone");
}

bool waiting_nap(struct catalog *catalog, const struct waiting *waiting, struct error *err)
{
    catalog_nap(catalog, REPORT_MS);
    return catalog->stopped ? error_stopping(err) : check_is_wanted(waiting->query, err);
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
        if (!check_is_wanted(waiting->query, err))
            return false;
        if (!(need->on_gpu && entry_is_closed(entry)) && !refresh_start(entry, err))
            return false;
        await_change(entry, waiting);
    }
    return error_stopping(err);
}

bool pin_take(struct catalog *catalog, const struct need *need, struct waiting *waiting,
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

void pin_release(struct catalog_pin *pin)
{
    resident_release(pin->resident);
    snapshot_release(pin->snapshot);
    *pin = (struct catalog_pin){0};
}
