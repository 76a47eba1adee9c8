#include "server/catalog/roots.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_text(const char *name, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)name[i] < ' ' || name[i] == '\x7f' || name[i] == '/')
            return false;
    json_t *text = json_stringn(name, size); /* refuses what is not UTF-8 */
    json_decref(text);
    return size > 0 && size <= NAME_MAX && text != NULL;
}

bool name_is_servable(const char *name, size_t size)
{
    return name[0] != '.' && is_text(name, size);
}

static bool is_dots(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static bool check_name(const struct roots *roots, const char *name, struct error *err)
{
    const char *rest;
    if (!is_text(name, strlen(name)) || is_dots(name))
        return error_set(err, ERROR_INVALID,
                         "\"%s\" cannot start an id; give the PATH a name, as NAME:PATH", name);
    if (roots_find(roots, name, &rest))
        return error_set(err, ERROR_INVALID,
                         "two PATHs%s are named \"%s\"; rename one, as NAME:PATH",
                         strcmp(name, UPLOADS_NAME) == 0 ? ", counting that of --data," : "", name);
    return true;
}

static bool append(struct roots *roots, const char *name, const char *folder, const char *file,
                   struct error *err)
{
    struct root *items = reallocarray(roots->items, roots->count + 1, sizeof *items);
    if (!items)
        return error_out_of_memory(err);
    roots->items = items;
    struct root *root = &items[roots->count++];
    *root = (struct root){
        .name = strdup(name), .folder = strdup(folder), .file = file ? strdup(file) : NULL};
    return (root->name && root->folder && (root->file || !file)) || error_out_of_memory(err);
}

/* `name` is NULL unless one was given. */
static bool add_path(struct roots *roots, const char *name, const char *path, bool is_object,
                     struct error *err)
{
    struct stat status;
    char real[PATH_MAX];
    if (stat(path, &status) != 0 || !realpath(path, real) ||
        access(path, S_ISDIR(status.st_mode) ? R_OK | X_OK : R_OK) != 0)
        return error_set_errno(err, "%s", path);
    char for_name[PATH_MAX], for_folder[PATH_MAX];
    snprintf(for_name, sizeof for_name, "%s", path);
    snprintf(for_folder, sizeof for_folder, "%s", path);
    const char *last = basename(for_name);
    if (!name)
        name = is_dots(last) ? basename(real) : last;
    bool is_file = S_ISREG(status.st_mode);
    if (!is_file && !S_ISDIR(status.st_mode))
        return error_set(err, ERROR_INVALID, "%s is neither a file nor a folder", path);
    if (!(is_object || check_name(roots, name, err)) ||
        !append(roots, name, is_file ? dirname(for_folder) : path, is_file ? last : NULL, err))
        return false;
    roots->items[roots->count - 1].is_object = is_object;
    return true;
}

bool roots_add(struct roots *roots, const char *argument, struct error *err)
{
    size_t name_size = strcspn(argument, ":/");
    if (argument[name_size] != ':' || access(argument, F_OK) == 0)
        return add_path(roots, NULL, argument, false, err);
    char name[ID_SIZE];
    snprintf(name, sizeof name, "%.*s", (int)name_size, argument);
    return add_path(roots, name, argument + name_size + 1, false, err);
}

bool roots_add_object(struct roots *roots, const char *path, struct error *err)
{
    return add_path(roots, path, path, true, err);
}

bool roots_add_uploads(struct roots *roots, const char *folder, struct error *err)
{
    if (!check_name(roots, UPLOADS_NAME, err) || !append(roots, UPLOADS_NAME, folder, NULL, err))
        return false;
    roots->items[roots->count - 1].uploads = true;
    return true;
}

void roots_free(struct roots *roots)
{
    for (size_t i = 0; i < roots->count; i++) {
        free(roots->items[i].name);
        free(roots->items[i].folder);
        free(roots->items[i].file);
    }
    free(roots->items);
}

const struct root *roots_find(const struct roots *roots, const char *id, const char **rest)
{
    for (size_t i = 0; i < roots->count; i++) {
        const struct root *root = &roots->items[i];
        size_t size = root->is_object ? strlen(id) : strcspn(id, "/");
        *rest = id + size + (id[size] == '/');
        if (strncmp(root->name, id, size) == 0 && root->name[size] == '\0')
            return root;
    }
    return NULL;
}

bool path_join(const struct path *folder, const char *name, struct path *joined)
{
    *joined = *folder;
    size_t used = strlen(joined->relative);
    size_t room = sizeof joined->relative - used;
    return (size_t)snprintf(joined->relative + used, room, "%s%s", used ? "/" : "", name) < room;
}

struct path path_parent(const struct path *path)
{
    struct path parent = *path;
    char *slash = strrchr(parent.relative, '/');
    *(slash ? slash : parent.relative) = '\0';
    return parent;
}

const char *path_name(const struct path *path)
{
    const char *slash = strrchr(path->relative, '/');
    return slash ? slash + 1 : path->relative;
}

/* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
static const int reading = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

/* Opens a resolved path if it is under `folder`; otherwise errno is EXDEV. No link is followed on
 * the way down, so one that was put there since the path was resolved leads nowhere. The folder is
 * resolved each time, as it may be a link such as `latest`, or be deleted and made again. */
static int open_beneath(const char *folder, const char *real)
{
    char top[PATH_MAX];
    if (!realpath(folder, top))
        return -1;
    size_t size = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(real, top, size) != 0 || (real[size] != '/' && real[size] != '\0')) {
        errno = EXDEV;
        return -1;
    }
    char steps[PATH_MAX], *state;
    snprintf(steps, sizeof steps, "%s", real + size);
    const char *step = strtok_r(steps, "/", &state);
    int fd = open(top, step ? O_PATH | O_CLOEXEC : reading);
    while (step && fd >= 0) {
        const char *next = strtok_r(NULL, "/", &state);
        int parent = fd;
        fd = openat(parent, step, O_NOFOLLOW | (next ? O_PATH | O_DIRECTORY | O_CLOEXEC : reading));
        close(parent);
        step = next;
    }
    return fd;
}

static int open_confined(const struct path *path)
{
    const struct root *root = path->root;
    char whole[PATH_MAX + ID_SIZE], real[PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", root->folder, path->relative);
    if (root->file && strcmp(root->file, path->relative) == 0)
        return open(whole, reading); /* given by name, wherever it leads */
    if (!realpath(whole, real))
        return -1;
    int fd = open_beneath(root->folder, real);
    if (fd >= 0 || errno != EXDEV)
        return fd;
    for (size_t i = 0; i < path->roots->count && fd < 0; i++)
        if (!path->roots->items[i].file)
            fd = open_beneath(path->roots->items[i].folder, real);
    if (fd < 0)
        errno = EXDEV;
    return fd;
}

void path_explain_errno(struct error *err)
{
    switch (errno) {
    case EXDEV:
        error_set(err, ERROR_NOT_FOUND, "it leads outside the served folders");
        break;
    case ENOENT:
    case ENOTDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENXIO:
        error_set(err, ERROR_NOT_FOUND, "no such file is served");
        break;
    case EACCES:
        error_set(err, ERROR_UNREADABLE, "the server's account may not read it");
        break;
    default:
        error_set_errno(err, "it cannot be opened");
    }
}

int path_open(const struct path *path, struct stat *status, struct error *err)
{
    int fd = open_confined(path);
    if (fd < 0 || fstat(fd, status) != 0)
        path_explain_errno(err);
    else if (S_ISREG(status->st_mode) || S_ISDIR(status->st_mode))
        return fd;
    else
        error_set(err, ERROR_NOT_FOUND, "it is not an ordinary file");
    if (fd >= 0)
        close(fd);
    return -1;
}

int path_open_file(const struct path *path, struct stat *status, struct error *err)
{
    int fd = path_open(path, status, err);
    if (fd < 0 || S_ISREG(status->st_mode))
        return fd;
    close(fd);
    error_set(err, ERROR_NOT_FOUND, "it is a folder");
    return -1;
}

int path_open_in(const struct path *folder, const char *name, struct stat *status,
                 struct error *err)
{
    struct path path;
    if (path_join(folder, name, &path))
        return path_open_file(&path, status, err);
    error_set(err, ERROR_NOT_FOUND, "its path is too long");
    return -1;
}

bool path_exists(const struct path *folder, const char *name)
{
    struct path path;
    struct stat status;
    struct error fault = {.kind = ERROR_NOT_FOUND};
    int fd = path_join(folder, name, &path) ? path_open(&path, &status, &fault) : -1;
    if (fd >= 0)
        close(fd);
    return fd >= 0 || fault.kind != ERROR_NOT_FOUND;
}

bool path_head_holds(const struct path *path, const char *text)
{
    struct stat status;
    struct error ignored;
    int fd = path_open_file(path, &status, &ignored);
    if (fd < 0)
        return false;
    char head[64 * 1024];
    ssize_t size = read(fd, head, sizeof head);
    close(fd);
    return size > 0 && memmem(head, (size_t)size, text, strlen(text));
}

bool path_id(const struct path *path, char id[ID_SIZE])
{
    bool is_root = path->root->file || !path->relative[0];
    return snprintf(id, ID_SIZE, "%s%s%s", path->root->name, is_root ? "" : "/",
                    is_root ? "" : path->relative) < ID_SIZE;
}
