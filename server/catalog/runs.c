#include "server/catalog/runs.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "renderer/base/numbers.h"
#include "server/catalog/folders.h"

#define NUMBER "+([0-9])"

/* Only trainers' own names make a series: scan_1.ply and scan_2.ply are two scenes. */
static const struct layout {
    const char *folder;  /* under the run; NULL for the run's own */
    const char *pattern; /* of an entry there, with the number after its last underscore */
    const char *file;    /* where that entry is a folder, the file in it */
    const char *final;   /* in the run's folder, once training has ended */
} layouts[] = {
    {"point_cloud", "iteration_" NUMBER, TRAINED_FILE, NULL},    /* Inria and its descendants */
    {"ply", "point_cloud_" NUMBER ".ply", NULL, NULL},           /* gsplat */
    {NULL, "point_cloud_" NUMBER ".ply", NULL, NULL},            /* that folder by itself */
    {NULL, "export_" NUMBER ".ply", NULL, NULL},                 /* Brush */
    {NULL, "splat_[1-9][0-9]" NUMBER ".ply", NULL, "splat.ply"}, /* OpenSplat */
};

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

bool checkpoints_add(struct checkpoints *checkpoints, const char *name, int64_t iteration,
                     struct error *err)
{
    struct checkpoint *items =
        reallocarray(checkpoints->items, checkpoints->count + 1, sizeof *items);
    if (!items)
        return error_out_of_memory(err);
    checkpoints->items = items;
    struct checkpoint *added = &items[checkpoints->count++];
    added->iteration = iteration;
    snprintf(added->name, sizeof added->name, "%s", name);
    return true;
}

void checkpoints_free(struct checkpoints *checkpoints)
{
    free(checkpoints->items);
    *checkpoints = (struct checkpoints){0};
}

/* A trainer makes an iteration's folder before its file. One that may not be read still counts. */
static bool add_if_present(const struct path *run, const char *name, int64_t iteration,
                           struct checkpoints *checkpoints, struct error *err)
{
    return !path_exists(run, name) || checkpoints_add(checkpoints, name, iteration, err);
}

static bool add_numbered(const struct path *run, const struct layout *layout, const json_t *entries,
                         struct checkpoints *checkpoints, struct error *err)
{
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *entry = folder_entry(entries, i).name;
        if (!matches(layout->pattern, entry))
            continue;
        char name[sizeof checkpoints->items->name];
        snprintf(name, sizeof name, "%s%s%s%s%s", layout->folder ? layout->folder : "",
                 layout->folder ? "/" : "", entry, layout->file ? "/" : "",
                 layout->file ? layout->file : "");
        if (!add_if_present(run, name, strtoll(strrchr(entry, '_') + 1, NULL, 10), checkpoints,
                            err))
            return false;
    }
    return true;
}

static bool add_series(const struct path *run, const struct layout *layout, const json_t *entries,
                       struct checkpoints *checkpoints, struct error *err)
{
    if (!layout->folder)
        return add_numbered(run, layout, entries, checkpoints, err);
    struct path folder;
    if (!folder_holds(entries, layout->folder) || !path_join(run, layout->folder, &folder))
        return true;
    json_t *inner = folder_entries(&folder, err);
    bool ok = inner ? add_numbered(run, layout, inner, checkpoints, err)
                    : err->kind == ERROR_NOT_FOUND || error_prefix(err, "%s", layout->folder);
    json_decref(inner);
    return ok;
}

static int newest_first(const void *a, const void *b)
{
    const struct checkpoint *first = a, *second = b;
    /* Unsigned, ITERATION_NONE is the highest. */
    if (first->iteration != second->iteration)
        return (uint64_t)first->iteration < (uint64_t)second->iteration ? 1 : -1;
    return strcmp(first->name, second->name);
}

bool run_find_checkpoints(const struct path *folder, const json_t *entries,
                          struct checkpoints *checkpoints, struct error *err)
{
    *checkpoints = (struct checkpoints){0};
    for (size_t i = 0; i < COUNT_OF(layouts) && checkpoints->count == 0; i++) {
        if (!add_series(folder, &layouts[i], entries, checkpoints, err))
            return false;
        checkpoints->layout = checkpoints->count > 0 ? &layouts[i] : NULL;
    }
    const char *finals[] = {TRAINED_FILE, checkpoints->layout ? checkpoints->layout->final : NULL};
    for (size_t i = 0; i < COUNT_OF(finals); i++)
        if (finals[i] && folder_holds(entries, finals[i]) &&
            !add_if_present(folder, finals[i], ITERATION_NONE, checkpoints, err))
            return false;
    if (checkpoints->count > 1)
        qsort(checkpoints->items, checkpoints->count, sizeof *checkpoints->items, newest_first);
    return true;
}

bool run_has_begun(const json_t *entries)
{
    return folder_holds(entries, "input.ply") && folder_holds(entries, "cameras.json");
}

bool run_owns_entry(const struct checkpoints *checkpoints, const char *name)
{
    size_t size = strlen(name);
    for (size_t i = 0; i < checkpoints->count; i++) {
        const char *path = checkpoints->items[i].name;
        if (strcspn(path, "/") == size && strncmp(path, name, size) == 0)
            return true;
    }
    return false;
}

bool run_owns_folder(const struct checkpoints *checkpoints)
{
    return checkpoints->layout && checkpoints->layout->file;
}

unsigned checkpoint_depth(const char *path)
{
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        /* Whatever was converted from a checkpoint and left in its folder belongs to the run too.
         */
        char pattern[128];
        snprintf(pattern, sizeof pattern, "*/%s%s%s%s", layout->folder ? layout->folder : "",
                 layout->folder ? "/" : "", layout->pattern, layout->file ? "/+([!/])" : "");
        if (matches(pattern, path))
            return 1 + (layout->folder != NULL) + (layout->file != NULL);
    }
    return matches("*/" TRAINED_FILE, path);
}

bool is_named_as_trainer_input(const char *name)
{
    return fnmatch("@(input|points3d|sparse_pc).ply", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}
