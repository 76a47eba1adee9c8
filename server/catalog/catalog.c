#include "server/catalog/catalog.h"

#include <stdlib.h>

#include "renderer/base/clock.h"
#include "server/catalog/builtins.h"
#include "server/catalog/state.h"
#include "server/catalog/store.h"

enum { LISTING_TRUST_MS = 500 };

static bool hides_a_builtin(const struct roots *roots, const struct root *root)
{
    if (!root->file)
        return is_builtin_id(CATALOG_SCENE, root->name) &&
               folder_is_scene(&(struct path){roots, root, ""});
    bool is_map = file_has_kind(root, root->file, CATALOG_ENV);
    return is_builtin_id(is_map ? CATALOG_ENV : CATALOG_SCENE, root->name);
}

static bool open_paths(struct catalog *catalog, struct error *err)
{
    const struct catalog_options *options = &catalog->options;
    struct roots *roots = &catalog->roots;
    for (size_t i = 0; i < options->path_count; i++) {
        if (!roots_add(roots, options->paths[i], err))
            return false;
        if (hides_a_builtin(roots, &roots->items[i]))
            return error_set(err, ERROR_INVALID,
                             "\"%s\" is built in; give the PATH another name, as NAME:PATH",
                             roots->items[i].name);
    }
    for (size_t i = 0; i < options->object_path_count; i++)
        if (!roots_add_object(roots, options->object_paths[i], err))
            return false;
    if (options->cameras && !camera_files_read_path(options->cameras, &catalog->cameras, err))
        return false;
    if (!options->data)
        return true;
    struct store_limits limits = {options->max_data, options->max_user_data,
                                  options->has_several_users};
    catalog->store = store_open(options->data, limits, err);
    return catalog->store && roots_add_uploads(roots, store_folder(catalog->store), err);
}

struct catalog *catalog_create(const struct catalog_options *options, struct error *err)
{
    struct catalog *catalog = malloc(sizeof *catalog);
    if (!catalog) {
        error_out_of_memory(err);
        return NULL;
    }
    *catalog = (struct catalog){.options = *options,
                                .listing = {.lock = PTHREAD_MUTEX_INITIALIZER, .outdated = true},
                                .gpu_upload_lock = PTHREAD_MUTEX_INITIALIZER,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER};
    folders_init(&catalog->folders);
    catalog->roots.folders = &catalog->folders;
    loads_init(&catalog->loads, options->load_memory);
    if (open_paths(catalog, err))
        return catalog;
    catalog_destroy(catalog);
    return NULL;
}

void catalog_attach(struct catalog *catalog, struct renderer *renderer)
{
    pthread_mutex_lock(&catalog->lock);
    catalog->renderer = renderer;
    pthread_cond_broadcast(&catalog->changed);
    pthread_mutex_unlock(&catalog->lock);
}

void catalog_stop(struct catalog *catalog)
{
    loads_close(&catalog->loads);
    pthread_mutex_lock(&catalog->lock);
    catalog->stopped = true;
    pthread_cond_broadcast(&catalog->changed);
    pthread_mutex_unlock(&catalog->lock);
}

void catalog_destroy(struct catalog *catalog)
{
    if (!catalog)
        return;
    catalog_stop(catalog);
    pthread_mutex_lock(&catalog->lock);
    while (catalog->threads > 0)
        pthread_cond_wait(&catalog->changed, &catalog->lock);
    pthread_mutex_unlock(&catalog->lock);
    for (struct entry *entry = catalog->entries, *next; entry; entry = next) {
        next = entry->next;
        entry_destroy(entry);
    }
    scan_result_free(&catalog->listing.found);
    folders_free(&catalog->folders);
    store_close(catalog->store);
    camera_files_release(&catalog->cameras);
    roots_free(&catalog->roots);
    pthread_cond_destroy(&catalog->changed);
    free(catalog);
}

static bool array_holds(const json_t *array, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return true;
    return false;
}

static void report_unreadable(const struct catalog *catalog, const json_t *now,
                              const json_t *before)
{
    if (!catalog->options.on_load || json_equal(now, before))
        return;
    for (size_t i = 0; i < json_array_size(now); i++) {
        const json_t *folder = json_array_get(now, i);
        struct error fault;
        error_set(&fault, ERROR_UNREADABLE, "%s",
                  json_string_value(json_object_get(folder, "error")));
        if (!array_holds(before, folder))
            catalog->options.on_load(catalog->options.context,
                                     json_string_value(json_object_get(folder, "id")), 0, &fault);
    }
}

/* Needs the listing's lock. Those who ask during a search share its result, however slow the file
 * system is. */
static void update_listing(struct catalog *catalog, double asked)
{
    struct listing *listing = &catalog->listing;
    if (!atomic_exchange(&listing->outdated, false) && asked - listing->scanned <= LISTING_TRUST_MS)
        return;
    struct scan_result before = listing->found;
    listing->found = scan_all(&catalog->roots, &catalog->stopped);
    listing->scanned = clock_ms();
    /* Whoever learns from the list that a map has changed must not then be given the old one. */
    if (!json_equal(listing->found.lists[CATALOG_ENV], before.lists[CATALOG_ENV]))
        catalog_invalidate(catalog, CATALOG_ENV, "");
    report_unreadable(catalog, listing->found.unreadable, before.unreadable);
    scan_result_free(&before);
}

json_t *catalog_list(struct catalog *catalog, enum catalog_kind kind, struct error *err)
{
    struct listing *listing = &catalog->listing;
    double asked = clock_ms();
    pthread_mutex_lock(&listing->lock);
    update_listing(catalog, asked);
    json_t *list = json_pack("{s:o, s:o*, s:o}", kind == CATALOG_SCENE ? "scenes" : "environments",
                             json_deep_copy(listing->found.lists[kind]), "starting",
                             kind == CATALOG_SCENE ? json_deep_copy(listing->found.starting) : NULL,
                             "unreadable", json_deep_copy(listing->found.unreadable));
    pthread_mutex_unlock(&listing->lock);
    if (list && !catalog->stopped)
        return list;
    (list ? error_stopping : error_out_of_memory)(err);
    json_decref(list);
    return NULL;
}

static void prefetch_lists(void *context)
{
    struct catalog *catalog = context;
    pthread_mutex_lock(&catalog->listing.lock);
    update_listing(catalog, clock_ms());
    catalog->listing.outdated = true; /* the first request sees the folders as they are then */
    pthread_mutex_unlock(&catalog->listing.lock);
}

void catalog_prefetch_lists(struct catalog *catalog)
{
    struct error ignored;
    pthread_mutex_lock(&catalog->lock);
    catalog_spawn(catalog, prefetch_lists, catalog, &ignored);
    pthread_mutex_unlock(&catalog->lock);
}

struct catalog_counters catalog_counters(struct catalog *catalog)
{
    pthread_mutex_lock(&catalog->lock);
    struct catalog_counters counters = catalog->counters;
    counters.loading = gate_load(&catalog->loads.gate).running;
    counters.loading_host_bytes = loads_host_bytes(&catalog->loads);
    for (const struct entry *entry = catalog->entries; entry; entry = entry->next) {
        counters.resident_scenes += entry->resident && entry->kind == CATALOG_SCENE;
        counters.resident_envs += entry->resident && entry->kind == CATALOG_ENV;
    }
    pthread_mutex_unlock(&catalog->lock);
    return counters;
}
