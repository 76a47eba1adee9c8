#include "server/catalog/locate.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool file_has_kind(const struct root *root, const char *name, enum catalog_kind kind)
{
    bool is_map = env_name_is_supported(name, root->uploads);
    if (kind == CATALOG_ENV)
        return is_map;
    return root->file ? !is_map : scene_name_is_supported(name);
}

static bool open_in(const struct path *folder, const char *name, struct location *found,
                    struct error *err)
{
    if (!path_join(folder, name, &found->file))
        return error_set(err, ERROR_NOT_FOUND, "its path is too long");
    found->fd = path_open_file(&found->file, &found->status, err);
    return found->fd >= 0;
}

static int is_iteration(const struct dirent *entry)
{
    return fnmatch("iteration_+([0-9])", entry->d_name, FNM_EXTMATCH) == 0;
}

static int latest_first(const struct dirent **a, const struct dirent **b)
{
    unsigned long long first = strtoull(strchr((*a)->d_name, '_') + 1, NULL, 10);
    unsigned long long second = strtoull(strchr((*b)->d_name, '_') + 1, NULL, 10);
    return first == second ? strcmp((*a)->d_name, (*b)->d_name) : first < second ? 1 : -1;
}

/* A trainer makes an iteration's folder before its file, so the latest may still be empty. */
static bool open_latest_checkpoint(const struct path *folder, struct location *found,
                                   struct error *err)
{
    struct path checkpoints;
    struct stat status;
    if (!path_join(folder, CHECKPOINTS_FOLDER, &checkpoints))
        return error_set(err, ERROR_NOT_FOUND, "its path is too long");
    int fd = path_open(&checkpoints, &status, err);
    if (fd < 0)
        return false;
    struct dirent **entries = NULL;
    int count = scandirat(fd, ".", &entries, is_iteration, latest_first);
    if (count < 0)
        error_set_errno(err, "its checkpoints cannot be listed");
    else
        error_set(err, ERROR_NOT_FOUND, "it has no checkpoint");
    close(fd);
    bool opened = false;
    for (int i = 0; i < count; i++) {
        char name[ID_SIZE];
        snprintf(name, sizeof name, "%s/" TRAINED_FILE, entries[i]->d_name);
        if (!opened && err->kind == ERROR_NOT_FOUND)
            opened = open_in(&checkpoints, name, found, err);
        free(entries[i]);
    }
    free(entries);
    return opened;
}

bool locate_in_folder(const struct path *folder, struct location *found, struct error *err)
{
    found->is_folder = true;
    found->folder = *folder;
    struct error fault;
    if (open_in(folder, TRAINED_FILE, found, &fault) ||
        (fault.kind == ERROR_NOT_FOUND && open_latest_checkpoint(folder, found, &fault)) ||
        (fault.kind == ERROR_NOT_FOUND && open_in(folder, SOG_INDEX, found, &fault)))
        return true;
    *err = fault;
    if (fault.kind == ERROR_NOT_FOUND)
        error_set(err, ERROR_NOT_FOUND,
                  "the folder holds no " TRAINED_FILE ", " CHECKPOINTS_FOLDER
                  "/iteration_N/" TRAINED_FILE " or SOG " SOG_INDEX);
    return false;
}

/* Each file has one spelling: no empty part, no dots and no slash at the end. */
static bool is_plain(const char *after_root)
{
    for (const char *slash = after_root; *slash;) {
        size_t size = strcspn(slash + 1, "/");
        if (!name_is_servable(slash + 1, size))
            return false;
        slash += 1 + size;
    }
    return true;
}

static bool find_path(const struct roots *roots, const char *id, struct path *path)
{
    const char *rest;
    const struct root *root = roots_find(roots, id, &rest);
    if (!root || !is_plain(id + strlen(root->name)) || (root->file && *rest))
        return false;
    return path_join(&(struct path){roots, root, ""}, root->file ? root->file : rest, path);
}

bool locate(const struct roots *roots, enum catalog_kind kind, const char *id,
            struct location *found, struct error *err)
{
    struct path path;
    if (!find_path(roots, id, &path))
        return error_set(err, ERROR_NOT_FOUND, "no such file is served");
    *found = (struct location){.file = path};
    found->fd = path_open(&path, &found->status, err);
    if (found->fd < 0)
        return false;
    bool is_folder = S_ISDIR(found->status.st_mode);
    if (!is_folder && file_has_kind(path.root, path_name(&path), kind))
        return true;
    close(found->fd);
    if (is_folder && kind == CATALOG_SCENE && !path.root->uploads && !path.root->file)
        return locate_in_folder(&path, found, err);
    return error_set(err, ERROR_NOT_FOUND, "no such file is served");
}
