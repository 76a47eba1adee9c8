#include "server/catalog/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "server/catalog/roots.h"
#include "server/files.h"

#define TEMPORARY_PREFIX ".incoming-"

enum { FILE_MODE = 0600, FOLDER_MODE = 0700 };

struct store {
    char folder[PATH_MAX];
    int fd;
    uint64_t quota;
    atomic_uint_fast64_t incoming; /* bytes in this process's drafts */
};

/* Excludes other threads and other daemons until the descriptor is closed. */
static int lock_folder(const struct store *store, struct error *err)
{
    int fd = openat(store->fd, ".", O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
        return fd;
    error_set_errno(err, "cannot lock the folder of uploads");
    if (fd >= 0)
        close(fd);
    return -1;
}

static int is_temporary(const struct dirent *entry)
{
    return strncmp(entry->d_name, TEMPORARY_PREFIX, strlen(TEMPORARY_PREFIX)) == 0;
}

/* A draft's writer holds a lock on it, which ends with the writer. */
static void sweep(const struct store *store)
{
    struct dirent **entries = NULL;
    int count = scandirat(store->fd, ".", &entries, is_temporary, NULL);
    for (int i = 0; i < count; i++) {
        int fd = openat(store->fd, entries[i]->d_name, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
        if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0)
            unlinkat(store->fd, entries[i]->d_name, 0);
        if (fd >= 0)
            close(fd);
        free(entries[i]);
    }
    free(entries);
}

static bool open_folder(struct store *store, const char *data, struct error *err)
{
    if (!data[0] || snprintf(store->folder, PATH_MAX, "%s/" UPLOADS_NAME, data) >= PATH_MAX)
        return error_set(err, ERROR_INVALID, "--data must name a folder");
    if (!folders_make(store->folder, FOLDER_MODE) ||
        (store->fd = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        faccessat(store->fd, ".", W_OK, 0) != 0)
        return error_set_errno(err, "cannot keep uploads in %s", store->folder);
    int lock = lock_folder(store, err);
    if (lock < 0)
        return false;
    sweep(store);
    close(lock);
    return true;
}

struct store *store_open(const char *data, uint64_t quota, struct error *err)
{
    struct store *store = malloc(sizeof *store);
    if (!store) {
        error_out_of_memory(err);
        return NULL;
    }
    *store = (struct store){.fd = -1, .quota = quota};
    if (open_folder(store, data, err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (store && store->fd >= 0)
        close(store->fd);
    free(store);
}

const char *store_folder(const struct store *store)
{
    return store->folder;
}

/* Counted afresh each time: other daemons and the administrator change the folder too. */
static bool count_stored(struct store *store, uint64_t *bytes, struct error *err)
{
    FTS *tree =
        fts_open((char *[]){store->folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!tree)
        return error_set_errno(err, "cannot measure the folder of uploads");
    *bytes = 0;
    for (const FTSENT *entry; (entry = fts_read(tree));)
        if (entry->fts_info == FTS_F && entry->fts_name[0] != '.')
            *bytes += (uint64_t)entry->fts_statp->st_size;
    fts_close(tree);
    return true;
}

static bool over_quota(const struct store *store, struct error *err)
{
    return error_set(err, ERROR_MEMORY,
                     "it does not fit in the %" PRIu64
                     " bytes that all uploads share (--max-data); delete one first",
                     store->quota);
}

static bool already_exists(struct error *err)
{
    return error_set(err, ERROR_EXISTS, "it exists already, and was not to be replaced");
}

/* Needs the folder's lock. The file that is replaced makes room for its successor. */
static bool admit(struct draft *draft, uint64_t size, bool *exists, struct error *err)
{
    struct store *store = draft->store;
    char path[sizeof draft->name];
    snprintf(path, sizeof path, "%s/%s", draft->name.user, draft->name.file);
    struct stat status;
    *exists = fstatat(store->fd, path, &status, AT_SYMLINK_NOFOLLOW) == 0;
    if (*exists && draft->keep_existing)
        return already_exists(err);
    draft->room = UINT64_MAX;
    if (store->quota == 0)
        return true;
    uint64_t others = 0;
    if (!count_stored(store, &others, err))
        return false;
    others -= *exists ? min_u64(others, (uint64_t)status.st_size) : 0;
    draft->room = store->quota - min_u64(others, store->quota);
    return size <= draft->room || over_quota(store, err);
}

static bool check_disk(const struct store *store, uint64_t size, struct error *err)
{
    struct statvfs disk;
    if (fstatvfs(store->fd, &disk) != 0 || disk.f_blocks == 0 ||
        size <= (uint64_t)disk.f_bavail * disk.f_frsize)
        return true;
    return error_set(err, ERROR_MEMORY, "the server's disk has no space left for it");
}

static bool name_temporary(struct draft *draft)
{
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return false;
    snprintf(draft->temporary, sizeof draft->temporary, TEMPORARY_PREFIX "%016" PRIx64, random);
    return true;
}

/* A file with no name vanishes with its process. NFS has none, so there it is left to the sweep. */
static bool create_file(struct draft *draft, struct error *err)
{
    int folder = draft->store->fd;
    draft->fd = openat(folder, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, FILE_MODE);
    if (draft->fd < 0 && errno == EOPNOTSUPP && name_temporary(draft))
        draft->fd =
            openat(folder, draft->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, FILE_MODE);
    if (draft->fd >= 0 && flock(draft->fd, LOCK_EX) == 0)
        return true;
    error_set_errno(err, "cannot store it");
    if (draft->fd >= 0)
        draft_close(draft);
    return false;
}

bool draft_open(struct draft *draft, uint64_t expected_size, struct error *err)
{
    int lock = lock_folder(draft->store, err);
    if (lock < 0)
        return false;
    sweep(draft->store);
    bool exists;
    bool ok = admit(draft, expected_size, &exists, err) &&
              check_disk(draft->store, expected_size, err) && create_file(draft, err);
    close(lock);
    return ok;
}

bool draft_write(struct draft *draft, const void *data, size_t size, struct error *err)
{
    draft->size += size;
    if (atomic_fetch_add(&draft->store->incoming, size) + size > draft->room)
        return over_quota(draft->store, err);
    return write_all(draft->fd, data, size) || error_set_errno(err, "cannot store it");
}

static int open_user(const struct store *store, const char *user)
{
    return openat(store->fd, user, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Only a name can be renamed over another file. */
static bool give_name(struct draft *draft)
{
    char self[32];
    snprintf(self, sizeof self, "/proc/self/fd/%d", draft->fd);
    return draft->temporary[0] ||
           (name_temporary(draft) &&
            linkat(AT_FDCWD, self, draft->store->fd, draft->temporary, AT_SYMLINK_FOLLOW) == 0);
}

/* A link refuses to replace, also where the lock does not reach: between the hosts of an NFS. */
static bool move_into_place(struct draft *draft, struct error *err)
{
    int folder = draft->store->fd;
    const struct store_name *name = &draft->name;
    int user = mkdirat(folder, name->user, FOLDER_MODE) == 0 || errno == EEXIST
                   ? open_user(draft->store, name->user)
                   : -1;
    bool ok = user >= 0 && give_name(draft) &&
              (draft->keep_existing ? linkat(folder, draft->temporary, user, name->file, 0)
                                    : renameat(folder, draft->temporary, user, name->file)) == 0 &&
              fsync(user) == 0 && fsync(folder) == 0;
    if (!ok && errno == EEXIST)
        already_exists(err);
    else if (!ok)
        error_set_errno(err, "cannot store it");
    if (user >= 0)
        close(user);
    return ok;
}

bool draft_commit(struct draft *draft, bool *replaced, struct error *err)
{
    if (fsync(draft->fd) != 0)
        return error_set_errno(err, "cannot store it");
    int lock = lock_folder(draft->store, err);
    if (lock < 0)
        return false;
    bool ok = admit(draft, draft->size, replaced, err) && move_into_place(draft, err);
    close(lock);
    return ok;
}

void draft_close(struct draft *draft)
{
    if (draft->temporary[0])
        unlinkat(draft->store->fd, draft->temporary, 0);
    close(draft->fd);
    draft->store->incoming -= draft->size;
}

bool store_remove(struct store *store, const struct store_name *name, struct error *err)
{
    int user = open_user(store, name->user);
    bool ok = (user >= 0 && unlinkat(user, name->file, 0) == 0 && fsync(user) == 0) ||
              error_set_errno(err, "cannot delete it");
    if (user >= 0)
        close(user);
    return ok;
}
