#include "server/catalog/content.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "server/catalog/builtins.h"
#include "server/catalog/stamp.h"

/* A .splat has no count, and a SOG folder is several files: quiet suggests that they are whole. */
static const double settling_seconds = 0.75;

static bool was_just_written(const struct stat *status)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age = difftime(now.tv_sec, status->st_mtim.tv_sec) +
                 1e-9 * (double)(now.tv_nsec - status->st_mtim.tv_nsec);
    return fabs(age) < settling_seconds;
}

/* These refuse a lease whether or not there is a writer. */
static bool is_on_a_network(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) != 0 || system.f_type == NFS_SUPER_MAGIC ||
           system.f_type == CIFS_SUPER_MAGIC || system.f_type == SMB2_SUPER_MAGIC;
}

/* The kernel refuses a read lease on a file that is open for writing, though it tells only the
 * file's owner. A writer who comes during the lease raises a signal: SIGURG is ignored. */
static bool is_unfinished_splat(const struct location *location)
{
    int fd = location->fd;
    if (location->file.root->uploads ||
        fnmatch("*.splat", path_name(&location->file), FNM_CASEFOLD) != 0 || is_on_a_network(fd) ||
        fcntl(fd, F_SETSIG, SIGURG) != 0)
        return false;
    if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN;
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return false;
}

/* Keeps a downloaded scene from showing its neighbours' bytes as splats. */
static bool may_be_a_part(const struct root *root, const char *name)
{
    if (!root->file)
        return true;
    char whole[PATH_MAX + ID_SIZE], real[PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", root->folder, name);
    return fnmatch("*.@(bin|glbin|glbuf|spz|webp)", realpath(whole, real) ? real : name,
                   FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool names_a_hidden_file(const char *name)
{
    for (const char *part = name; part; part = strchr(part, '/')) {
        part += *part == '/';
        if (fnmatch("@(.|..)/*", part, FNM_EXTMATCH) != 0 && *part == '.')
            return true;
    }
    return false;
}

/* Says nothing of whether a file exists outside the served folders. */
static int open_beside(const struct location *location, const char *name, struct stat *status,
                       struct error *err)
{
    struct path folder = path_parent(&location->file), path;
    struct error fault = {.kind = ERROR_NOT_FOUND};
    int fd = -1;
    if (name[0] != '/' && !names_a_hidden_file(name) && path_join(&folder, name, &path))
        fd = path_open_file(&path, status, &fault);
    if (fd >= 0 && may_be_a_part(path.root, path.relative))
        return fd;
    if (fd >= 0) {
        close(fd);
        error_set(
            err, ERROR_UNREADABLE,
            "it needs \"%s\", but a file given alone may use only .bin, .spz and .webp files; "
            "serve its folder instead",
            name);
    } else if (fault.kind == ERROR_NOT_FOUND || fault.kind == ERROR_UNREADABLE) {
        error_set(err, ERROR_UNREADABLE,
                  "it needs \"%s\", which is missing, unreadable or outside the served folder",
                  name);
    } else {
        *err = fault;
    }
    return -1;
}

/* A sum, since a reader may open its files in any order. */
static uint64_t stamp_now(const struct sources *sources, const struct location *location,
                          bool *recent)
{
    struct stat status;
    bool present = fstat(location->fd, &status) == 0;
    uint64_t stamp = stamp_add(0, present ? &status : NULL) + is_unfinished_splat(location);
    *recent = present && was_just_written(&status);
    for (size_t at = 0; at < sources->siblings.size;) {
        const char *name = (const char *)sources->siblings.data + at;
        struct error ignored;
        int fd = open_beside(location, name, &status, &ignored);
        stamp += stamp_add(0, fd >= 0 ? &status : NULL);
        if (fd >= 0) {
            *recent = *recent || was_just_written(&status);
            close(fd);
        }
        at += strlen(name) + 1;
    }
    return stamp;
}

enum freshness sources_compare(const struct sources *sources, const struct location *location)
{
    bool recent;
    if (stamp_now(sources, location, &recent) == sources->stamp)
        return SOURCES_SAME;
    /* An upload appears whole. */
    return recent && !location->file.root->uploads ? SOURCES_CHANGING : SOURCES_CHANGED;
}

struct siblings {
    const struct location *location;
    pthread_mutex_t lock;
    struct sources *sources;
};

static int open_sibling(void *context, const char *name, struct error *err)
{
    struct siblings *siblings = context;
    struct stat status;
    int fd = open_beside(siblings->location, name, &status, err);
    pthread_mutex_lock(&siblings->lock);
    siblings->sources->stamp += stamp_add(0, fd >= 0 ? &status : NULL);
    bool noted = bytes_append(&siblings->sources->siblings, name, strlen(name) + 1, err);
    pthread_mutex_unlock(&siblings->lock);
    if (noted || fd < 0)
        return fd;
    close(fd);
    return -1;
}

static bool read_file(enum catalog_kind kind, const struct scene_file *file, bool uploaded,
                      struct progress *progress, struct content *content, struct error *err)
{
    if (kind == CATALOG_ENV) {
        content->map = env_map_read(file->fd, uploaded, err);
        return content->map && digest_add_file(&content->digest, file->fd, err);
    }
    content->scene = scene_load(file, progress, err);
    if (content->scene)
        content->digest = scene_info(content->scene)->digest;
    return content->scene != NULL;
}

static bool still_being_written(struct error *err)
{
    return error_set(err, ERROR_UNREADABLE,
                     "the file is incomplete: it is still being written; try again shortly");
}

bool content_read(enum catalog_kind kind, const struct location *location,
                  struct progress *progress, struct content *content, struct sources *sources,
                  struct error *err)
{
    bool uploaded = location->file.root->uploads;
    struct siblings siblings = {location, PTHREAD_MUTEX_INITIALIZER, sources};
    struct scene_file file = {.fd = location->fd,
                              .name = path_name(&location->file),
                              .open_sibling = uploaded ? NULL : open_sibling,
                              .context = &siblings};
    struct stat before, after;
    if (fstat(location->fd, &before) != 0)
        return error_set_errno(err, "cannot read the file");
    bool unfinished = is_unfinished_splat(location);
    sources->stamp = stamp_add(0, &before) + unfinished; /* closing it changes no date */
    sources->siblings.size = 0;
    if (unfinished)
        return still_being_written(err);
    bool ok = read_file(kind, &file, uploaded, progress, content, err);
    /* A file that was renamed over or deleted meanwhile is still whole under its descriptor. */
    if (fstat(location->fd, &after) == 0 && after.st_nlink > 0 &&
        sources_compare(sources, location) != SOURCES_SAME)
        ok = still_being_written(err);
    if (!ok)
        content_free(content);
    return ok;
}

bool content_builtin(enum catalog_kind kind, const char *id, struct content *content,
                     struct error *err)
{
    content->digest = digest_add(0, id, strlen(id));
    if (kind == CATALOG_SCENE)
        content->scene = builtin_scene(id, err);
    else
        content->map = env_map_builtin(id, err);
    return content->scene || content->map;
}

bool content_check_upload(enum catalog_kind kind, int fd, const char *name, struct error *err)
{
    struct content content = {0};
    bool ok =
        read_file(kind, &(struct scene_file){.fd = fd, .name = name}, true, NULL, &content, err);
    content_free(&content);
    return ok;
}

void content_free(struct content *content)
{
    scene_destroy(content->scene);
    env_map_destroy(content->map);
    *content = (struct content){0};
}
