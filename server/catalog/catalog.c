#include "server/catalog/catalog.h"

#include <stdlib.h>

#include "renderer/base/clock.h"
#include "server/catalog/builtins.h"
#include "server/catalog/scan.h"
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
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&catalog->changed, &monotonic);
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
    pthread_mutex_lock(&catalog->lock);
    catalog->stopped = true;
    pthread_cond_broadcast(&catalog->changed);
    pthread_mutex_unlock(&catalog->lock);
}

static void forget_lists(struct listing *listing)
{
    for (size_t kind = 0; kind < CATALOG_KINDS; kind++)
        json_decref(listing->lists[kind]);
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
    forget_lists(&catalog->listing);
    store_close(catalog->store);
    camera_files_release(&catalog->cameras);
    roots_free(&catalog->roots);
    pthread_cond_destroy(&catalog->changed);
    free(catalog);
}

/* Those who ask during a search share its result, however slow the file system is. */
json_t *catalog_list(struct catalog *catalog, enum catalog_kind kind, struct error *err)
{
    struct listing *listing = &catalog->listing;
    double asked = clock_ms();
    pthread_mutex_lock(&listing->lock);
    if (atomic_exchange(&listing->outdated, false) || asked - listing->scanned > LISTING_TRUST_MS) {
        forget_lists(listing);
        scan_all(&catalog->roots, listing->lists);
        listing->scanned = clock_ms();
    }
    json_t *list = json_pack("{s:o}", kind == CATALOG_SCENE ? "scenes" : "environments",
                             json_deep_copy(listing->lists[kind]));
    pthread_mutex_unlock(&listing->lock);
    if (!list)
        error_out_of_memory(err);
    return list;
}

struct catalog_counters catalog_counters(struct catalog *catalog)
{
    pthread_mutex_lock(&catalog->lock);
    struct catalog_counters counters = catalog->counters;
    counters.loading = catalog->readers.count;
    for (const struct entry *entry = catalog->entries; entry; entry = entry->next) {
        counters.resident_scenes += entry->resident && entry->kind == CATALOG_SCENE;
        counters.resident_envs += entry->resident && entry->kind == CATALOG_ENV;
    }
    pthread_mutex_unlock(&catalog->lock);
    return counters;
}
