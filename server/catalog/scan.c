#include "server/catalog/scan.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/catalog/builtins.h"
#include "server/catalog/locate.h"

enum { DEPTH_LIMIT = 64, SOG_INDEX_HEAD = 64 * 1024 };

struct scan {
    json_t *lists[CATALOG_KINDS];
    bool first_scene_only;
};

static bool is_done(const struct scan *scan)
{
    return scan->first_scene_only && json_array_size(scan->lists[CATALOG_SCENE]) > 0;
}

static json_t *add_id(struct scan *scan, enum catalog_kind kind, const char *id)
{
    json_t *item = json_pack("{s:s}", "id", id);
    return json_array_append_new(scan->lists[kind], item) == 0 ? item : NULL;
}

static json_t *add_path(struct scan *scan, enum catalog_kind kind, const struct path *path)
{
    char id[ID_SIZE];
    bool is_root = path->root->file || !path->relative[0];
    int size = snprintf(id, sizeof id, "%s%s%s", path->root->name, is_root ? "" : "/",
                        is_root ? "" : path->relative);
    return size < ID_SIZE ? add_id(scan, kind, id) : NULL;
}

/* Many programs write a meta.json. */
static bool is_sog_index(int fd)
{
    char head[SOG_INDEX_HEAD];
    ssize_t size = pread(fd, head, sizeof head, 0);
    return size > 0 && memmem(head, (size_t)size, "\"means\"", strlen("\"means\""));
}

bool folder_is_scene(const struct path *folder)
{
    struct location found;
    struct error ignored;
    if (folder->root->uploads || !locate_in_folder(folder, &found, &ignored))
        return false;
    bool is_scene = strcmp(path_name(&found.file), SOG_INDEX) != 0 || is_sog_index(found.fd);
    close(found.fd);
    return is_scene;
}

static bool read_status(const struct path *path, struct stat *status)
{
    struct error ignored;
    int fd = path_open(path, status, &ignored);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

/* A map's time of change lets a page notice it without loading every map. */
static void add_file(struct scan *scan, const struct path *path)
{
    struct stat status;
    if (file_has_kind(path->root, path_name(path), CATALOG_SCENE))
        add_path(scan, CATALOG_SCENE, path);
    else if (!scan->first_scene_only && file_has_kind(path->root, path_name(path), CATALOG_ENV) &&
             read_status(path, &status))
        json_object_set_new(add_path(scan, CATALOG_ENV, path), "modified",
                            json_integer((json_int_t)status.st_mtim.tv_sec * 1000 +
                                         status.st_mtim.tv_nsec / 1000000));
}

/* A linked folder is not searched: all that it may lead to is listed where it really is. */
static void add_link(struct scan *scan, const struct path *path)
{
    struct stat status;
    if (!read_status(path, &status))
        return;
    if (S_ISREG(status.st_mode))
        add_file(scan, path);
    else if (folder_is_scene(path))
        add_path(scan, CATALOG_SCENE, path);
}

static bool marks_a_scene(const char *name)
{
    return strcmp(name, TRAINED_FILE) == 0 || strcmp(name, CHECKPOINTS_FOLDER) == 0 ||
           strcmp(name, SOG_INDEX) == 0;
}

/* Data sets hold far more photographs than scenes: they are dropped before sorting. */
static int may_matter(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return (entry->d_type != DT_REG || scene_name_is_supported(name) ||
            env_name_is_supported(name, false) || marks_a_scene(name)) &&
           name_is_servable(name, strlen(name));
}

/* Some network file systems leave the type out of a listing. */
static unsigned type_of(int folder_fd, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN ||
        fstatat(folder_fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return entry->d_type;
    return IFTODT(status.st_mode);
}

static void search_folder(struct scan *scan, const struct path *folder, int fd, unsigned depth);

static void add_entry(struct scan *scan, const struct path *folder, int fd,
                      const struct dirent *entry, unsigned depth)
{
    struct path path;
    if (!path_join(folder, entry->d_name, &path))
        return;
    unsigned type = type_of(fd, entry);
    if (type == DT_REG)
        add_file(scan, &path);
    else if (type == DT_LNK)
        add_link(scan, &path);
    else if (type == DT_DIR && depth < DEPTH_LIMIT)
        search_folder(scan, &path,
                      openat(fd, entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC),
                      depth + 1);
}

/* Takes over `fd`, which may be -1. */
static void search_folder(struct scan *scan, const struct path *folder, int fd, unsigned depth)
{
    if (fd < 0)
        return;
    struct dirent **entries = NULL;
    int count = scandirat(fd, ".", &entries, may_matter, versionsort);
    bool is_scene = false;
    for (int i = 0; i < count && !is_scene; i++)
        is_scene = marks_a_scene(entries[i]->d_name) && folder_is_scene(folder);
    if (is_scene)
        add_path(scan, CATALOG_SCENE, folder);
    for (int i = 0; i < count; i++) {
        if (!is_scene && !is_done(scan))
            add_entry(scan, folder, fd, entries[i], depth);
        free(entries[i]);
    }
    free(entries);
    close(fd);
}

static void search_root(struct scan *scan, const struct roots *roots, const struct root *root)
{
    struct path path = {roots, root, ""};
    struct stat status;
    struct error fault;
    if (!root->file) {
        search_folder(scan, &path, path_open(&path, &status, &fault), 0);
        return;
    }
    snprintf(path.relative, sizeof path.relative, "%s", root->file);
    int fd = path_open_file(&path, &status, &fault);
    /* A file given by name stays the default while it is missing: better an error than a picture
     * of something else. */
    if (fd >= 0 || fault.kind != ERROR_NOT_FOUND || scan->first_scene_only)
        add_file(scan, &path);
    if (fd >= 0)
        close(fd);
}

static void search(struct scan *scan, const struct roots *roots)
{
    for (size_t i = 0; i < roots->count && !is_done(scan); i++)
        if (!roots->items[i].uploads)
            search_root(scan, roots, &roots->items[i]);
    for (enum catalog_kind kind = 0; kind < CATALOG_KINDS; kind++)
        for (const char *const *id = builtin_ids(kind); *id; id++)
            add_id(scan, kind, *id);
    for (size_t i = 0; i < roots->count && !is_done(scan); i++)
        if (roots->items[i].uploads)
            search_root(scan, roots, &roots->items[i]);
}

void scan_all(const struct roots *roots, json_t *lists[CATALOG_KINDS])
{
    struct scan scan = {.lists = {json_array(), json_array()}};
    search(&scan, roots);
    memcpy(lists, scan.lists, sizeof scan.lists);
}

bool scan_default_scene(const struct roots *roots, char id[ID_SIZE], struct error *err)
{
    struct scan scan = {.lists = {json_array(), NULL}, .first_scene_only = true};
    search(&scan, roots);
    json_t *first = json_object_get(json_array_get(scan.lists[CATALOG_SCENE], 0), "id");
    if (first)
        snprintf(id, ID_SIZE, "%s", json_string_value(first));
    json_decref(scan.lists[CATALOG_SCENE]);
    return first != NULL || error_out_of_memory(err);
}
