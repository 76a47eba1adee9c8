#include "server/catalog/scan.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "server/catalog/builtins.h"
#include "server/catalog/folders.h"
#include "server/catalog/locate.h"
#include "server/text.h"

enum { DEPTH_LIMIT = 64 };

struct scan {
    struct scan_result result;
    bool first_scene_only;
    const atomic_bool *stopped; /* or NULL */
};

/* A folder that is being searched. */
struct visit {
    const struct path *path;
    int fd;
    unsigned depth;
    json_t *entries;
    struct checkpoints files; /* that make it one scene */
};

static bool is_done(const struct scan *scan)
{
    return (scan->stopped && *scan->stopped) ||
           (scan->first_scene_only && json_array_size(scan->result.lists[CATALOG_SCENE]) > 0);
}

static json_t *add_id(json_t *list, const char *id)
{
    json_t *item = json_pack("{s:s}", "id", id);
    return json_array_append_new(list, item) == 0 ? item : NULL;
}

static json_t *add_path(json_t *list, const struct path *path)
{
    char id[ID_SIZE];
    return path_id(path, id) ? add_id(list, id) : NULL;
}

/* A folder that has just been removed is no fault. */
static void add_fault(struct scan *scan, const struct path *folder, const struct error *fault)
{
    if (fault->kind != ERROR_NOT_FOUND)
        json_object_set_new(add_path(scan->result.unreadable, folder), "error",
                            text_to_json(fault->message));
}

bool folder_is_scene(const struct path *folder)
{
    struct error ignored;
    struct checkpoints files = {0};
    enum location_kind kind;
    json_t *entries = folder->root->uploads ? NULL : folder_entries(folder, &ignored);
    bool is_scene =
        entries && locate_in_folder(folder, entries, &kind, &files, &ignored) && files.count > 0;
    checkpoints_free(&files);
    json_decref(entries);
    return is_scene;
}

/* A map's time of change lets a page notice it without loading every map. */
static void add_map(struct scan *scan, const struct path *path, const struct stat *status)
{
    json_int_t ms = (json_int_t)status->st_mtim.tv_sec * 1000 + status->st_mtim.tv_nsec / 1000000;
    json_object_set_new(add_path(scan->result.lists[CATALOG_ENV], path), "modified",
                        json_integer(ms));
}

static void add_file(struct scan *scan, const struct path *path, const struct stat *status)
{
    if (file_has_kind(path->root, path_name(path), CATALOG_SCENE))
        add_path(scan->result.lists[CATALOG_SCENE], path);
    else if (file_has_kind(path->root, path_name(path), CATALOG_ENV))
        add_map(scan, path, status);
}

/* A linked folder is not searched: all that it may lead to is listed where it really is. */
static void add_link(struct scan *scan, const struct path *path)
{
    struct stat status;
    struct error fault;
    int fd = path_open(path, &status, &fault);
    if (fd < 0) {
        add_fault(scan, path, &fault);
        return;
    }
    close(fd);
    if (S_ISREG(status.st_mode))
        add_file(scan, path, &status);
    else if (folder_is_scene(path))
        add_path(scan->result.lists[CATALOG_SCENE], path);
}

/* Somebody's own splats may have such a name too, away from any run. */
static bool is_trainer_input(const struct visit *visit, const struct path *path)
{
    return is_named_as_trainer_input(path_name(path)) && !path->root->uploads &&
           (visit->files.count > 0 || run_has_begun(visit->entries) ||
            !path_head_holds(path, "scale"));
}

static void search_folder(struct scan *scan, const struct path *folder, int fd, unsigned depth);

static void search_subfolder(struct scan *scan, const struct visit *visit, const struct path *path)
{
    int fd = openat(visit->fd, path_name(path), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0) {
        search_folder(scan, path, fd, visit->depth + 1);
        return;
    }
    struct error fault;
    path_explain_errno(&fault);
    add_fault(scan, path, &fault);
}

static void add_entry(struct scan *scan, const struct visit *visit, struct folder_entry entry)
{
    struct path path;
    if (!path_join(visit->path, entry.name, &path) || run_owns_entry(&visit->files, entry.name) ||
        is_trainer_input(visit, &path))
        return;
    struct stat status = {0};
    if (entry.type == FOLDER_LINK)
        add_link(scan, &path);
    else if (entry.type == FOLDER_SUBFOLDER && visit->depth < DEPTH_LIMIT)
        search_subfolder(scan, visit, &path);
    else if (entry.type == FOLDER_FILE && (!file_has_kind(path.root, entry.name, CATALOG_ENV) ||
                                           fstatat(visit->fd, entry.name, &status, 0) == 0))
        add_file(scan, &path, &status);
}

/* Returns whether the folder may hold other scenes. A fault here is one of a subfolder, which the
 * search then comes to. */
static bool add_if_scene(struct scan *scan, struct visit *visit)
{
    enum location_kind kind;
    struct error ignored;
    if (visit->path->root->uploads ||
        !locate_in_folder(visit->path, visit->entries, &kind, &visit->files, &ignored))
        return true;
    if (visit->files.count == 0) {
        if (run_has_begun(visit->entries))
            add_path(scan->result.starting, visit->path);
        return true;
    }
    add_path(scan->result.lists[CATALOG_SCENE], visit->path);
    return kind == LOCATION_RUN && !run_owns_folder(&visit->files);
}

/* Takes over `fd`. */
static void search_folder(struct scan *scan, const struct path *folder, int fd, unsigned depth)
{
    struct error fault;
    struct visit visit = {folder, fd, depth, folder_entries_at(folder, fd, &fault), {0}};
    if (!visit.entries)
        add_fault(scan, folder, &fault);
    else if (add_if_scene(scan, &visit))
        for (size_t i = 0; i < json_array_size(visit.entries) && !is_done(scan); i++)
            add_entry(scan, &visit, folder_entry(visit.entries, i));
    checkpoints_free(&visit.files);
    json_decref(visit.entries);
    close(fd);
}

static void search_root(struct scan *scan, const struct roots *roots, const struct root *root)
{
    struct path path = {roots, root, ""};
    struct stat status = {0};
    struct error fault;
    snprintf(path.relative, sizeof path.relative, "%s", root->file ? root->file : "");
    int fd = (root->file ? path_open_file : path_open)(&path, &status, &fault);
    if (!root->file) {
        if (fd >= 0)
            search_folder(scan, &path, fd, 0);
        else
            add_fault(scan, &path, &fault);
        return;
    }
    /* A file given by name stays the default while it is missing: better an error than a picture
     * of something else. */
    if (fd >= 0 || fault.kind != ERROR_NOT_FOUND || scan->first_scene_only)
        add_file(scan, &path, &status);
    if (fd >= 0)
        close(fd);
}

static void search(struct scan *scan, const struct roots *roots)
{
    for (size_t i = 0; i < roots->count && !is_done(scan); i++)
        if (!roots->items[i].uploads && !roots->items[i].is_object)
            search_root(scan, roots, &roots->items[i]);
    for (enum catalog_kind kind = 0; kind < CATALOG_KINDS; kind++)
        for (const char *const *id = builtin_ids(kind); *id; id++)
            add_id(scan->result.lists[kind], *id);
    for (size_t i = 0; i < roots->count && !is_done(scan); i++)
        if (roots->items[i].uploads)
            search_root(scan, roots, &roots->items[i]);
}

struct scan_result scan_all(const struct roots *roots, const atomic_bool *stopped)
{
    struct scan scan = {{{json_array(), json_array()}, json_array(), json_array()},
                        .stopped = stopped};
    folders_forget_unused(roots->folders);
    search(&scan, roots);
    return scan.result;
}

void scan_result_free(struct scan_result *result)
{
    for (size_t kind = 0; kind < CATALOG_KINDS; kind++)
        json_decref(result->lists[kind]);
    json_decref(result->starting);
    json_decref(result->unreadable);
}

bool scan_default_scene(const struct roots *roots, char id[ID_SIZE], struct error *err)
{
    struct scan scan = {.result.lists[CATALOG_SCENE] = json_array(), .first_scene_only = true};
    search(&scan, roots);
    json_t *first = json_object_get(json_array_get(scan.result.lists[CATALOG_SCENE], 0), "id");
    if (first)
        snprintf(id, ID_SIZE, "%s", json_string_value(first));
    scan_result_free(&scan.result);
    return first != NULL || error_out_of_memory(err);
}
