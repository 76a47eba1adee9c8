#include "server/catalog/state.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/clock.h"

void rejections_free(struct rejection *list)
{
    for (struct rejection *next; list; list = next) {
        next = list->next;
        bytes_free(&list->sources.siblings);
        free(list);
    }
}

void resident_release(struct resident *resident)
{
    if (!resident || atomic_fetch_sub(&resident->references, 1) > 1)
        return;
    struct catalog *catalog = resident->catalog;
    renderer_release_scene(catalog->renderer, resident->scene);
    renderer_release_env(catalog->renderer, resident->env);
    catalog->scene_bytes -= resident->scene_bytes;
    free(resident);
    pthread_mutex_lock(&catalog->lock);
    catalog->residents_freed++;
    pthread_cond_broadcast(&catalog->changed);
    pthread_mutex_unlock(&catalog->lock);
}

struct entry *entry_find(struct catalog *catalog, enum catalog_kind kind, const char *id)
{
    for (struct entry **link = &catalog->entries, *entry; (entry = *link); link = &entry->next) {
        if (entry->kind != kind || strcmp(entry->id, id) != 0)
            continue;
        *link = entry->next;
        entry->next = catalog->entries;
        catalog->entries = entry;
        return entry;
    }
    return NULL;
}

double entry_loaded_share(const struct entry *entry)
{
    return progress_share(&entry->progress);
}

void entry_destroy(struct entry *entry)
{
    resident_release(entry->resident);
    snapshot_release(entry->snapshot);
    bytes_free(&entry->sources.siblings);
    rejections_free(entry->rejections);
    free(entry);
}

bool entry_is_in_use(const struct entry *entry)
{
    return entry->waiters > 0 || entry->refresh != REFRESH_IDLE;
}

void entry_drop_if_empty(struct entry *entry)
{
    if (entry_is_in_use(entry) || entry->snapshot || entry->rejections)
        return;
    struct entry **link = &entry->catalog->entries;
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    entry_destroy(entry);
}

struct spawned {
    struct catalog *catalog;
    void (*job)(void *);
    void *context;
};

static void *run_spawned(void *argument)
{
    struct spawned spawned = *(struct spawned *)argument;
    free(argument);
    spawned.job(spawned.context);
    pthread_mutex_lock(&spawned.catalog->lock);
    if (--spawned.catalog->threads == 0)
        pthread_cond_broadcast(&spawned.catalog->changed);
    pthread_mutex_unlock(&spawned.catalog->lock);
    return NULL;
}

bool catalog_spawn(struct catalog *catalog, void (*job)(void *), void *context, struct error *err)
{
    struct spawned *spawned = malloc(sizeof *spawned);
    if (!spawned)
        return error_out_of_memory(err);
    *spawned = (struct spawned){catalog, job, context};
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_spawned, spawned) != 0) {
        free(spawned);
        return error_set(err, ERROR_BUSY, "the system gives no more threads");
    }
    pthread_detach(thread);
    catalog->threads++;
    return true;
}

void catalog_nap(struct catalog *catalog, double ms)
{
    clock_wait(&catalog->changed, &catalog->lock, ms);
}

bool error_stopping(struct error *err)
{
    return error_set(err, ERROR_BUSY, "the server is stopping");
}

void catalog_invalidate(struct catalog *catalog, enum catalog_kind kind, const char *prefix)
{
    pthread_mutex_lock(&catalog->lock);
    for (struct entry *entry = catalog->entries; entry; entry = entry->next) {
        if (entry->kind != kind || entry->is_builtin ||
            strncmp(entry->id, prefix, strlen(prefix)) != 0)
            continue;
        entry->checked = -INFINITY;
        if (entry->refresh == REFRESH_RUNNING)
            entry->refresh = REFRESH_OUTDATED;
    }
    pthread_mutex_unlock(&catalog->lock);
}
