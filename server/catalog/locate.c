#include "server/catalog/locate.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/catalog/folders.h"

bool file_has_kind(const struct root *root, const char *name, enum catalog_kind kind)
{
    bool is_map = env_name_is_supported(name, root->uploads);
    if (kind == CATALOG_ENV)
        return is_map;
    return root->file ? !is_map : scene_name_is_supported(name);
}

static size_t scene_stem_size(const char *name)
{
    const char *end = strcasestr(name, ".compressed.");
    if (!end)
        end = strrchr(name, '.');
    return end ? (size_t)(end - name) : strlen(name);
}

bool location_namesake(const struct location *location, const char *ending, char name[NAME_MAX + 1])
{
    if (location->kind != LOCATION_FILE)
        return false;
    const char *file = location->files.items[0].name;
    const char *dot = strrchr(file, '.');
    int before_extension = (int)(dot ? (size_t)(dot - file) : strlen(file));
    return (snprintf(name, NAME_MAX + 1, "%.*s%s", before_extension, file, ending) <= NAME_MAX &&
            path_exists(&location->folder, name)) ||
           snprintf(name, NAME_MAX + 1, "%.*s%s", (int)scene_stem_size(file), file, ending) <=
               NAME_MAX;
}

/* Many programs write a meta.json. */
static bool is_sog_index(const struct path *folder)
{
    struct path index;
    return path_join(folder, SOG_INDEX, &index) && path_head_holds(&index, "\"means\"");
}

bool locate_in_folder(const struct path *folder, const json_t *entries, enum location_kind *kind,
                      struct checkpoints *files, struct error *err)
{
    *kind = LOCATION_RUN;
    if (!run_find_checkpoints(folder, entries, files, err))
        return false;
    if (files->count > 0)
        return true;
    *kind = LOCATION_SOG;
    if (folder_holds(entries, STREAMED_SOG_INDEX))
        return checkpoints_add(files, STREAMED_SOG_INDEX, ITERATION_NONE, err);
    if (folder_holds(entries, SOG_INDEX) && is_sog_index(folder))
        return checkpoints_add(files, SOG_INDEX, ITERATION_NONE, err);
    return true;
}

static bool locate_folder(int fd, struct location *found, struct error *err)
{
    json_t *entries = folder_entries_at(&found->folder, fd, err);
    bool ok =
        entries && locate_in_folder(&found->folder, entries, &found->kind, &found->files, err);
    /* Named outright, a meta.json that is cut short or wrong is told what it lacks. */
    if (ok && found->files.count == 0 && folder_holds(entries, SOG_INDEX))
        ok = checkpoints_add(&found->files, SOG_INDEX, ITERATION_NONE, err);
    json_decref(entries);
    return ok && (found->files.count > 0 ||
                  error_set(err, ERROR_NOT_FOUND,
                            "the folder holds no " TRAINED_FILE ", numbered checkpoint or SOG"));
}

/* Copies in other formats are the same scene. */
static bool is_only_scene(const struct path *folder, const char *name)
{
    struct error ignored;
    json_t *entries = folder_entries(folder, &ignored);
    size_t stem_size = scene_stem_size(name);
    bool is_only = entries != NULL;
    for (size_t i = 0; is_only && i < json_array_size(entries); i++) {
        const char *other = folder_entry(entries, i).name;
        is_only = !scene_name_is_supported(other) || is_named_as_trainer_input(other) ||
                  (scene_stem_size(other) == stem_size && strncmp(other, name, stem_size) == 0);
    }
    json_decref(entries);
    return is_only;
}

static void add_run_as_home(struct location *found, const struct path *file, unsigned depth)
{
    struct path run = *file;
    for (; depth > 0 && run.relative[0]; depth--)
        run = path_parent(&run);
    if (depth > 0) {
        snprintf(found->run_folder, sizeof found->run_folder, "%s%.*s", file->root->folder,
                 (int)(depth * strlen("/..")), "/../..");
        found->run_root = (struct root){.folder = found->run_folder, .file = ""};
        run.root = &found->run_root;
    }
    if (found->home_count == 0 || depth > 0 || strcmp(run.relative, found->folder.relative) != 0)
        found->homes[found->home_count++] = run;
}

static void find_homes(struct location *found)
{
    const char *name = found->files.items[0].name;
    if (found->kind != LOCATION_FILE || is_only_scene(&found->folder, name))
        found->homes[found->home_count++] = found->folder;
    struct path file;
    char real[PATH_MAX], whole[PATH_MAX + ID_SIZE];
    if (!path_join(&found->folder, name, &file) || !realpath(file.root->folder, real))
        return;
    snprintf(whole, sizeof whole, "%s/%s", real, file.relative);
    unsigned depth = checkpoint_depth(whole);
    if (depth > 0)
        add_run_as_home(found, &file, depth);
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

static bool locate_path(const struct path *path, enum catalog_kind kind, struct location *found,
                        struct error *err)
{
    struct stat status;
    int fd = path_open(path, &status, err);
    if (fd < 0)
        return false;
    bool is_folder = S_ISDIR(status.st_mode), ok;
    found->folder = is_folder ? *path : path_parent(path);
    if (!is_folder && file_has_kind(path->root, path_name(path), kind))
        ok = checkpoints_add(&found->files, path_name(path), ITERATION_NONE, err);
    else if (is_folder && kind == CATALOG_SCENE && !path->root->uploads && !path->root->file)
        ok = locate_folder(fd, found, err);
    else
        ok = error_set(err, ERROR_NOT_FOUND, "no such file is served");
    close(fd);
    return ok;
}

bool locate(const struct roots *roots, enum catalog_kind kind, const char *id,
            struct location *found, struct error *err)
{
    struct path path;
    if (!find_path(roots, id, &path))
        return error_set(err, ERROR_NOT_FOUND, "no such file is served");
    *found = (struct location){.kind = LOCATION_FILE};
    if (!locate_path(&path, kind, found, err)) {
        location_free(found);
        return false;
    }
    if (kind == CATALOG_SCENE && !path.root->uploads)
        find_homes(found);
    return true;
}

void location_free(struct location *location)
{
    checkpoints_free(&location->files);
}
