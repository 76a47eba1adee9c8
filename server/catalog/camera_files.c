#include "server/catalog/camera_files.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "server/catalog/stamp.h"

#define DATAPARSER_FILE "dataparser_transforms.json"

/* In order of preference. */
static const char *const standard_names[] = {"cameras.json", "transforms.json"};

/* A camera file and the dataparser file beside it, whose descriptor is -1 if there is none. */
struct opened {
    const char *name;
    int fd, dataparser_fd;
    uint64_t stamp;
};

static bool read_text(int fd, struct bytes *text, struct error *err)
{
    for (ssize_t size = 1; fd >= 0 && size > 0; text->size += (size_t)size) {
        if (text->size > CAMERA_FILE_LIMIT)
            return error_set(err, ERROR_UNREADABLE, "it is past the limit of %d MiB for cameras",
                             (int)(CAMERA_FILE_LIMIT / MIB));
        if (!bytes_reserve(text, 64 * KIB, err))
            return false;
        size = read(fd, text->data + text->size, 64 * KIB);
        if (size < 0)
            return error_set_errno(err, "cannot read the file");
    }
    return true;
}

static struct camera_file *parse(const struct opened *opened, struct error *err)
{
    struct camera_file *file = calloc(1, sizeof *file);
    if (!file) {
        error_out_of_memory(err);
        return NULL;
    }
    file->references = 1;
    file->stamp = opened->stamp;
    snprintf(file->name, sizeof file->name, "%s", opened->name);
    struct bytes text = {0}, dataparser = {0};
    if (read_text(opened->fd, &text, &file->fault) &&
        read_text(opened->dataparser_fd, &dataparser, &file->fault))
        file->set = camera_set_parse(
            (struct camera_text){text.data, text.size},
            (struct camera_neighbours){.dataparser = {dataparser.data, dataparser.size}},
            &file->fault);
    file->digest =
        digest_add(digest_add(0, text.data, text.size), dataparser.data, dataparser.size);
    bytes_free(&text);
    bytes_free(&dataparser);
    return file;
}

static void release(struct camera_file *file)
{
    if (atomic_fetch_sub(&file->references, 1) > 1)
        return;
    camera_set_destroy(file->set);
    free(file);
}

static struct camera_file *find(const struct camera_files *files, const char *name)
{
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(files->items[i]->name, name) == 0)
            return files->items[i];
    return NULL;
}

static void close_files(const struct opened *opened)
{
    close(opened->fd);
    if (opened->dataparser_fd >= 0)
        close(opened->dataparser_fd);
}

bool camera_files_read_path(const char *path, struct camera_files *files, struct error *err)
{
    const char *slash = strrchr(path, '/');
    struct opened opened = {.name = slash ? slash + 1 : path,
                            .fd = open(path, O_RDONLY | O_CLOEXEC)};
    if (opened.fd < 0)
        return error_set_errno(err, "%s", path);
    char beside[PATH_MAX];
    snprintf(beside, sizeof beside, "%.*s" DATAPARSER_FILE, (int)(opened.name - path), path);
    opened.dataparser_fd = open(beside, O_RDONLY | O_CLOEXEC);
    struct camera_file *file = parse(&opened, err);
    close_files(&opened);
    if (!file)
        return false;
    files->standard = files->items[files->count++] = file;
    if (file->set)
        return true;
    return error_set(err, ERROR_UNREADABLE, "%s: %s", path, file->fault.message);
}

/* Gives -1 for a file that is not there to be read. Fails only where the system does. */
static bool open_if_present(const struct path *folder, const char *name, int *fd, uint64_t *stamp,
                            struct error *err)
{
    struct path path;
    struct stat status;
    struct error fault = {.kind = ERROR_NOT_FOUND};
    *fd = path_join(folder, name, &path) ? path_open_file(&path, &status, &fault) : -1;
    *stamp = stamp_add(*stamp, *fd >= 0 ? &status : NULL);
    if (*fd >= 0 || fault.kind == ERROR_NOT_FOUND || fault.kind == ERROR_UNREADABLE)
        return true;
    *err = fault;
    return false;
}

static struct camera_file *reuse_or_parse(const struct opened *opened, struct camera_file *earlier,
                                          struct error *err)
{
    if (!earlier || earlier->stamp != opened->stamp) {
        struct camera_file *file = parse(opened, err);
        if (!file || file->set || !earlier || !earlier->set)
            return file;
        release(file); /* half written, most likely */
    }
    earlier->references++;
    return earlier;
}

struct reading {
    struct path folder;
    bool takes_dataparser;
    const struct camera_files *before;
    struct camera_files *files;
};

static bool add(const struct reading *reading, const char *name, bool is_standard,
                struct error *err)
{
    struct camera_files *files = reading->files;
    struct opened opened = {.name = name, .dataparser_fd = -1};
    if (files->count == CAMERA_FILES_LIMIT || find(files, name))
        return true;
    if (!open_if_present(&reading->folder, name, &opened.fd, &opened.stamp, err))
        return false;
    if (opened.fd < 0)
        return true;
    struct camera_file *file = NULL;
    if (!reading->takes_dataparser || open_if_present(&reading->folder, DATAPARSER_FILE,
                                                      &opened.dataparser_fd, &opened.stamp, err))
        file = reuse_or_parse(&opened, find(reading->before, name), err);
    close_files(&opened);
    if (!file)
        return false;
    files->items[files->count++] = file;
    if (is_standard && !files->standard && (file->set || file->fault.kind != ERROR_NOT_FOUND))
        files->standard = file;
    return true;
}

static int may_hold_cameras(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return fnmatch("*.json", name, FNM_CASEFOLD) == 0 && strcmp(name, DATAPARSER_FILE) != 0 &&
           strcmp(name, SOG_INDEX) != 0 && name_is_servable(name, strlen(name));
}

static bool add_all_in_folder(const struct reading *reading, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(standard_names); i++)
        if (!add(reading, standard_names[i], true, err))
            return false;
    struct stat status;
    int fd = path_open(&reading->folder, &status, err);
    if (fd < 0)
        return false;
    struct dirent **entries = NULL;
    int count = scandirat(fd, ".", &entries, may_hold_cameras, versionsort);
    bool ok = count >= 0 || error_set_errno(err, "its folder cannot be listed");
    close(fd);
    for (int i = 0; i < count; i++) {
        ok = ok && add(reading, entries[i]->d_name, false, err);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

/* a.ply takes a.cameras.json, and so does a.compressed.ply. */
static bool add_namesake(const struct reading *reading, const char *scene_name, struct error *err)
{
    const char *ends[] = {strrchr(scene_name, '.'), strcasestr(scene_name, ".compressed.")};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (!ends[i])
            continue;
        char name[ID_SIZE];
        snprintf(name, sizeof name, "%.*s.cameras.json", (int)(ends[i] - scene_name), scene_name);
        if (!add(reading, name, true, err))
            return false;
    }
    return true;
}

bool camera_files_read(const struct location *scene, const struct camera_files *before,
                       struct camera_files *files, struct error *err)
{
    if (scene->is_folder)
        return add_all_in_folder(&(struct reading){scene->folder, true, before, files}, err);
    return add_namesake(&(struct reading){path_parent(&scene->file), false, before, files},
                        path_name(&scene->file), err);
}

struct camera_files camera_files_share(const struct camera_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        files->items[i]->references++;
    return *files;
}

void camera_files_release(struct camera_files *files)
{
    while (files->count > 0)
        release(files->items[--files->count]);
    files->standard = NULL;
}

const struct camera_file *camera_files_find(const struct camera_files *files, const char *name)
{
    return find(files, name);
}

uint64_t camera_files_digest(const struct camera_files *files, uint64_t digest)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct camera_file *file = files->items[i];
        if (file->set)
            digest = hash_word(digest_add(digest, file->name, strlen(file->name)), file->digest);
    }
    return digest;
}
