#include "server/catalog/writers.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/magic.h>
#include <math.h>
#include <signal.h>
#include <stdalign.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "renderer/scene/reader.h"
#include "server/files.h"

enum {
    WATCH_LIMIT = 4096, /* half of the fewest that Linux allows an account */
    /* truncate(2) is a write that no close follows. */
    ABANDONED_SECONDS = 600,
    KEY_SIZE = NAME_MAX + 16,
    EVENTS = IN_MODIFY | IN_CLOSE_WRITE | IN_MOVE | IN_DELETE,
};

void writers_init(struct writers *writers)
{
    *writers =
        (struct writers){.lock = PTHREAD_MUTEX_INITIALIZER, .inotify = -1, .files = json_object()};
}

void writers_free(struct writers *writers)
{
    if (writers->inotify >= 0)
        close(writers->inotify);
    json_decref(writers->files);
}

double seconds_quiet(int fd)
{
    struct stat status;
    struct timespec now;
    if (fstat(fd, &status) != 0 || clock_gettime(CLOCK_REALTIME, &now) != 0)
        return INFINITY;
    return fabs(difftime(now.tv_sec, status.st_mtim.tv_sec) +
                1e-9 * (double)(now.tv_nsec - status.st_mtim.tv_nsec));
}

/* These refuse a lease whether or not there is a writer, and report no other host's writes. */
static bool is_on_a_network(int fd)
{
    struct statfs system;
    return fstatfs(fd, &system) != 0 || system.f_type == NFS_SUPER_MAGIC ||
           system.f_type == CIFS_SUPER_MAGIC || system.f_type == SMB2_SUPER_MAGIC;
}

/* Needs the lock. A folder that is watched already keeps its number. Gives -1 on failure. */
static int watch(struct writers *writers, const char *folder)
{
    if (writers->inotify < 0)
        writers->inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    int number = inotify_add_watch(writers->inotify, folder, EVENTS);
    if (number > writers->last_watch)
        writers->last_watch = number;
    return number;
}

void writers_watch(struct writers *writers, int folder_fd)
{
    struct stat status;
    if (fstat(folder_fd, &status) != 0 || is_on_a_network(folder_fd) ||
        (status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH))))
        return;
    pthread_mutex_lock(&writers->lock);
    if (writers->last_watch < WATCH_LIMIT)
        watch(writers, descriptor_path(folder_fd).text);
    pthread_mutex_unlock(&writers->lock);
}

static const char *key_of(int number, const char *name, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "%d/%s", number, name);
    return key;
}

static bool is_of_a_scene(const char *name)
{
    return scene_name_is_supported(name) ||
           fnmatch("*@(" SCENE_PART_EXTENSIONS ")", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static void note_event(struct writers *writers, const struct inotify_event *event)
{
    if (event->mask & IN_Q_OVERFLOW)
        json_object_clear(writers->files);
    if (event->len == 0 || !is_of_a_scene(event->name))
        return;
    char key[KEY_SIZE];
    key_of(event->wd, event->name, key);
    if (event->mask & (IN_MOVED_FROM | IN_DELETE))
        json_object_del(writers->files, key);
    else
        json_object_set_new(writers->files, key, json_boolean(event->mask & IN_MODIFY));
}

/* The kernel keeps the events until somebody asks, so an idle daemon does nothing. */
static void read_events(struct writers *writers)
{
    alignas(struct inotify_event) char events[16384];
    for (ssize_t size; (size = read(writers->inotify, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const struct inotify_event *)at;
            note_event(writers, event);
            at += sizeof *event + event->len;
        }
    }
}

static enum writer find_by_events(struct writers *writers, int fd)
{
    char path[PATH_MAX], key[KEY_SIZE];
    if (!realpath(descriptor_path(fd).text, path))
        return WRITER_UNKNOWN;
    char *name = strrchr(path, '/');
    *name++ = '\0';
    pthread_mutex_lock(&writers->lock);
    key_of(watch(writers, path), name, key);
    read_events(writers);
    const json_t *is_open = json_object_get(writers->files, key);
    enum writer writer = json_is_false(is_open) ? WRITER_NONE : WRITER_UNKNOWN;
    if (json_is_true(is_open) && seconds_quiet(fd) < ABANDONED_SECONDS)
        writer = WRITER_AT_WORK;
    pthread_mutex_unlock(&writers->lock);
    return writer;
}

/* The kernel refuses a read lease on a file that is open for writing. A writer who comes during
 * the lease raises a signal: SIGURG is ignored. */
enum writer writers_find(struct writers *writers, int fd)
{
    if (is_on_a_network(fd) || fcntl(fd, F_SETSIG, SIGURG) != 0)
        return WRITER_UNKNOWN;
    if (fcntl(fd, F_SETLEASE, F_RDLCK) != 0)
        return errno == EAGAIN ? WRITER_AT_WORK : find_by_events(writers, fd);
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return WRITER_NONE;
}
