#include "server/catalog/camera_files.h"

#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "renderer/base/source.h"
#include "server/catalog/folders.h"
#include "server/catalog/photo_size.h"
#include "server/catalog/stamp.h"
#include "server/catalog/view.h"

#define DATAPARSER_FILE "dataparser_transforms.json"
#define NERFSTUDIO_MODEL "colmap/sparse/0"

/* In order of preference. */
static const char *const standard_names[] = {"cameras.json", "transforms.json",
                                             "transforms_train.json"};
static const char *const model_folders[] = {"sparse/0", "sparse", NERFSTUDIO_MODEL};

/* A folder that is searched for cameras. */
struct search {
    struct path folder;
    bool takes_neighbours; /* false for a file that is named after its scene */
    const struct camera_files *before;
    struct camera_files *files;
};

enum part { PART_CAMERAS, PART_IMAGES, PART_DATAPARSER, PART_COUNT };

/* The files of one set. Only a COLMAP model has images. */
struct opened {
    int fds[PART_COUNT]; /* -1 where there is none */
    bool has_colmap_model;
    uint64_t stamp;
    struct error fault; /* of a part that is there and cannot be opened */
};

#define NOTHING_OPENED ((struct opened){.fds = {-1, -1, -1}})

/* Returns whether it is there. */
static bool open_part(const struct path *folder, const char *name, enum part part,
                      struct opened *opened)
{
    struct stat status;
    struct error fault = {0};
    int fd = opened->fds[part] = path_open_in(folder, name, &status, &fault);
    opened->stamp = hash_word(stamp_add(opened->stamp, fd >= 0 ? &status : NULL), fault.kind);
    if (fd < 0 && fault.kind != ERROR_NOT_FOUND) {
        opened->fault = fault;
        if (part != PART_CAMERAS)
            error_prefix(&opened->fault, "%s", name);
    }
    return fault.kind != ERROR_NOT_FOUND;
}

static void close_parts(const struct opened *opened)
{
    for (enum part part = 0; part < PART_COUNT; part++)
        if (opened->fds[part] >= 0)
            close(opened->fds[part]);
}

static bool read_text(int fd, struct bytes *text, struct error *err)
{
    struct source source;
    if (fd < 0 || !source_of_file(fd, &source, err))
        return fd < 0;
    if (source.size > CAMERA_FILE_LIMIT)
        return error_set(err, ERROR_UNREADABLE, "it is past the limit of %d MiB for cameras",
                         (int)(CAMERA_FILE_LIMIT / MIB));
    return source_load(&source, 0, source.size, text, err);
}

static struct camera_set *read_set(const struct opened *opened, struct photo_size photo,
                                   struct error *err)
{
    const int *fds = opened->fds;
    struct camera_set *set = NULL;
    struct bytes text = {0}, dataparser = {0};
    if (read_text(fds[PART_DATAPARSER], &dataparser, err)) {
        struct camera_neighbours neighbours = {
            {dataparser.data, dataparser.size}, opened->has_colmap_model, photo};
        if (fds[PART_IMAGES] >= 0)
            set = camera_set_read_colmap(fds[PART_CAMERAS], fds[PART_IMAGES], neighbours.dataparser,
                                         err);
        else if (read_text(fds[PART_CAMERAS], &text, err))
            set = camera_set_parse((struct camera_text){text.data, text.size}, neighbours, err);
    }
    bytes_free(&text);
    bytes_free(&dataparser);
    return set;
}

/* Takes over `set`, which may be NULL. */
static struct camera_file *create(const char *name, struct camera_set *set)
{
    struct camera_file *file = calloc(1, sizeof *file);
    if (!file) {
        camera_set_destroy(set);
        return NULL;
    }
    file->references = 1;
    file->set = set;
    file->digest = set ? camera_set_digest(set) : 0;
    snprintf(file->name, sizeof file->name, "%s", name);
    return file;
}

static void append(struct camera_files *files, struct camera_file *file, bool is_standard)
{
    files->items[files->count++] = file;
    if (is_standard && !files->standard && (file->set || file->fault.kind != ERROR_NOT_FOUND))
        files->standard = file;
}

static bool has_room_for(const struct camera_files *files, const char *name)
{
    return files->count < CAMERA_FILES_LIMIT && !camera_files_find(files, name);
}

/* Whether the set, which may be NULL, has yet to be told the size that `photo` is given. */
static bool has_new_photo(const struct search *search, const struct camera_set *set,
                          struct photo_size *photo)
{
    if (!set || !set->needs_photo)
        return false;
    *photo = photo_size_find(&search->folder, set->cameras[0].name);
    return photo->width != set->photo.width || photo->height != set->photo.height;
}

static struct camera_file *reuse_or_read(const struct search *search, const char *name,
                                         const struct opened *opened, struct error *err)
{
    struct camera_file *file = camera_files_find(search->before, name);
    struct photo_size photo = {0};
    if (file && file->stamp == opened->stamp && !has_new_photo(search, file->set, &photo)) {
        file->references++;
        return file;
    }
    struct error fault = opened->fault;
    struct camera_set *set = fault.kind ? NULL : read_set(opened, photo, &fault);
    if (has_new_photo(search, set, &photo)) {
        camera_set_destroy(set);
        set = read_set(opened, photo, &fault);
    }
    if (!set && fault.kind != ERROR_UNREADABLE && fault.kind != ERROR_NOT_FOUND) {
        *err = fault;
        return NULL;
    }
    if (set && !search->takes_neighbours)
        set->fits_scene = true;
    file = create(name, set);
    if (!file) {
        error_out_of_memory(err);
        return NULL;
    }
    file->stamp = opened->stamp;
    file->fault = fault;
    return file;
}

/* Closes the parts. */
static bool add_opened(const struct search *search, const char *name, struct opened *opened,
                       bool is_standard, struct error *err)
{
    if (search->takes_neighbours) {
        open_part(&search->folder, DATAPARSER_FILE, PART_DATAPARSER, opened);
        opened->has_colmap_model = path_exists(&search->folder, NERFSTUDIO_MODEL);
        opened->stamp = hash_word(opened->stamp, opened->has_colmap_model);
    }
    struct camera_file *file = reuse_or_read(search, name, opened, err);
    close_parts(opened);
    if (file)
        append(search->files, file, is_standard);
    return file != NULL;
}

static bool add_json(const struct search *search, const char *name, bool is_standard,
                     struct error *err)
{
    struct opened opened = NOTHING_OPENED;
    return !has_room_for(search->files, name) ||
           !open_part(&search->folder, name, PART_CAMERAS, &opened) ||
           add_opened(search, name, &opened, is_standard, err);
}

static bool add_model(const struct search *search, const char *name, const struct path *model,
                      struct error *err)
{
    static const char *const encodings[][2] = {{"cameras.bin", "images.bin"},
                                               {"cameras.txt", "images.txt"}};
    for (size_t i = 0; i < COUNT_OF(encodings) && has_room_for(search->files, name); i++) {
        struct opened opened = NOTHING_OPENED;
        if (!open_part(model, encodings[i][0], PART_CAMERAS, &opened))
            continue;
        if (!open_part(model, encodings[i][1], PART_IMAGES, &opened))
            error_set(&opened.fault, ERROR_UNREADABLE, "the COLMAP model has %s, but no %s",
                      encodings[i][0], encodings[i][1]);
        return add_opened(search, name, &opened, true, err);
    }
    return true;
}

static bool add_standard(const struct search *search, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(standard_names); i++)
        if (!add_json(search, standard_names[i], true, err))
            return false;
    for (size_t i = 0; i < COUNT_OF(model_folders); i++) {
        struct path model;
        if (path_join(&search->folder, model_folders[i], &model) &&
            !add_model(search, model_folders[i], &model, err))
            return false;
    }
    return true;
}

static bool may_hold_cameras(const char *name)
{
    return fnmatch("*.json", name, FNM_CASEFOLD) == 0 && strcmp(name, DATAPARSER_FILE) != 0 &&
           strcmp(name, SOG_INDEX) != 0 && strcmp(name, STREAMED_SOG_INDEX) != 0 &&
           !is_view_name(name);
}

static bool add_other_json(const struct search *search, struct error *err)
{
    json_t *entries = folder_entries(&search->folder, err);
    bool ok = entries || err->kind == ERROR_UNREADABLE;
    for (size_t i = 0; ok && i < json_array_size(entries); i++) {
        const char *name = folder_entry(entries, i).name;
        ok = !may_hold_cameras(name) || add_json(search, name, false, err);
    }
    json_decref(entries);
    return ok;
}

bool camera_files_read(const struct location *scene, const struct camera_files *before,
                       struct camera_files *files, struct error *err)
{
    char name[NAME_MAX + 1];
    if (location_namesake(scene, ".cameras.json", name) &&
        !add_json(&(struct search){scene->folder, false, before, files}, name, true, err))
        return false;
    for (size_t i = 0; i < scene->home_count; i++)
        if (!add_standard(&(struct search){scene->homes[i], true, before, files}, err))
            return false;
    for (size_t i = 0; i < scene->home_count; i++)
        if (!scene->homes[i].root->file &&
            !add_other_json(&(struct search){scene->homes[i], true, before, files}, err))
            return false;
    return true;
}

/* `name` is that of a file in the folder, or NULL for the folder itself. */
static bool add_given(const struct search *search, const char *name, struct error *err)
{
    if (name && fnmatch("@(cameras|images|points3D).@(bin|txt)", name, FNM_EXTMATCH) != 0)
        return add_json(search, name, true, err);
    return add_model(search, path_name(&search->folder), &search->folder, err) &&
           (search->files->standard || add_standard(search, err));
}

bool camera_files_read_path(const char *path, struct camera_files *files, struct error *err)
{
    struct stat status;
    char for_folder[PATH_MAX], for_name[PATH_MAX], real[PATH_MAX];
    snprintf(for_folder, sizeof for_folder, "%s", path);
    snprintf(for_name, sizeof for_name, "%s", path);
    if (stat(path, &status) != 0 ||
        !realpath(S_ISDIR(status.st_mode) ? path : dirname(for_folder), real))
        return error_set_errno(err, "%s", path);

    /* Whoever starts the program may name anything, so the root is that of the host. */
    const struct path top = {&(struct roots){0}, &(struct root){.folder = "/"}, ""};
    struct search search = {.takes_neighbours = true, .before = files, .files = files};
    if (path_join(&top, real + 1, &search.folder) &&
        !add_given(&search, S_ISDIR(status.st_mode) ? NULL : basename(for_name), err))
        return error_prefix(err, "%s", path);
    if (files->count == 0)
        return error_set(err, ERROR_UNREADABLE,
                         "%s is neither a camera file nor a folder with one or with a COLMAP model",
                         path);
    const struct camera_file *file = files->standard ? files->standard : files->items[0];
    return file->set || error_set(err, ERROR_UNREADABLE, "%s: %s", path, file->fault.message);
}

bool camera_files_add_stored(struct camera_files *files, const char *name,
                             const struct camera *camera, struct error *err)
{
    if (!has_room_for(files, name))
        return true;
    struct camera_set *set = camera_set_of_one(camera, err);
    struct camera_file *file = set ? create(name, set) : NULL;
    if (!file)
        return error_out_of_memory(err);
    append(files, file, true);
    return true;
}

struct camera_files camera_files_share(const struct camera_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        files->items[i]->references++;
    return *files;
}

void camera_files_release(struct camera_files *files)
{
    while (files->count > 0) {
        struct camera_file *file = files->items[--files->count];
        if (atomic_fetch_sub(&file->references, 1) > 1)
            continue;
        camera_set_destroy(file->set);
        free(file);
    }
    files->standard = NULL;
}

struct camera_file *camera_files_find(const struct camera_files *files, const char *name)
{
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i]->name, name) == 0)
            return files->items[i];
    return NULL;
}

uint64_t camera_files_digest(const struct camera_files *files, uint64_t digest)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct camera_file *file = files->items[i];
        if (file->set || file == files->standard)
            digest = hash_word(digest_add(digest, file->name, strlen(file->name)), file->digest);
    }
    return digest;
}
