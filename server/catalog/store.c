#include "server/catalog/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "renderer/base/hash.h"
#include "renderer/base/numbers.h"
#include "server/catalog/roots.h"
#include "server/files.h"

#define TEMPORARY_PREFIX ".incoming-"

enum { FILE_MODE = 0600, FOLDER_MODE = 0700 };

struct store {
    char folder[PATH_MAX];
    int fd;
    struct store_limits limits;
    pthread_mutex_t lock;                /* for the list, and what its drafts have reserved */
    LIST_HEAD(draft_list, draft) drafts; /* of this process */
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

struct store *store_open(const char *data, struct store_limits limits, struct error *err)
{
    struct store *store = malloc(sizeof *store);
    if (!store) {
        error_out_of_memory(err);
        return NULL;
    }
    *store = (struct store){.fd = -1, .limits = limits, .lock = PTHREAD_MUTEX_INITIALIZER};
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

struct etag store_etag(const struct stat *status)
{
    const uint64_t words[] = {status->st_ino, status->st_size, status->st_mtim.tv_sec,
                              status->st_mtim.tv_nsec};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = hash_word(hash, words[i]);
    return etag_of_hash(hash);
}

/* The file that has a name now. All zeros if none has. */
struct stored_file {
    uint64_t size;
    struct etag etag;
};

static struct stored_file find_stored(const struct store *store, const struct store_name *name)
{
    char path[sizeof *name];
    snprintf(path, sizeof path, "%s/%s", name->user, name->file);
    struct stat status;
    if (fstatat(store->fd, path, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return (struct stored_file){0};
    return (struct stored_file){(uint64_t)status.st_size, store_etag(&status)};
}

static bool already_exists(struct error *err)
{
    return error_set(err, ERROR_PRECONDITION, "it exists already, and was not to be replaced");
}

static bool check_conditions(const struct conditions *conditions, const struct stored_file *file,
                             struct error *err)
{
    if (conditions_pass_if_match(conditions, &file->etag))
        return conditions_pass_if_none_match(conditions, &file->etag) || already_exists(err);
    if (!file->etag.text[0])
        return error_set(err, ERROR_PRECONDITION, "it does not exist, so If-Match cannot hold");
    return error_set(err, ERROR_PRECONDITION,
                     "it has changed: its ETag is %s, which If-Match does not name",
                     file->etag.text);
}

/* Counted afresh each time: other daemons and the administrator change the folder too. */
static bool count_stored(struct draft *draft, struct error *err)
{
    FTS *tree = fts_open((char *[]){draft->store->folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!tree)
        return error_set_errno(err, "cannot measure the folder of uploads");
    draft->stored = (struct store_usage){0};
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_F || entry->fts_name[0] == '.')
            continue;
        draft->stored.all += (uint64_t)entry->fts_statp->st_size;
        if (strcmp(entry->fts_parent->fts_name, draft->name.user) != 0)
            continue;
        draft->stored.own += (uint64_t)entry->fts_statp->st_size;
        draft->stored.own_files++;
    }
    fts_close(tree);
    return true;
}

static uint64_t excess(uint64_t value, uint64_t over)
{
    return value - min_u64(value, over);
}

static bool check_limits(const struct store *store, struct store_usage usage, struct error *err)
{
    const struct store_limits *limits = &store->limits;
    if (limits->all && usage.all > limits->all)
        return error_set(err, ERROR_MEMORY,
                         "it does not fit in the %" PRIu64
                         " bytes that all uploads share (--max-data); delete one first",
                         limits->all);
    if (limits->each_user && usage.own > limits->each_user)
        return error_set(err, ERROR_MEMORY,
                         "it does not fit in the %" PRIu64
                         " bytes that each user may store (--max-user-data); delete one first",
                         limits->each_user);
    return true;
}

static bool check_share(const struct store *store, struct store_usage usage, uint64_t disk_left,
                        struct error *err)
{
    const struct store_limits *limits = &store->limits;
    uint64_t left = limits->all ? min_u64(disk_left, excess(limits->all, usage.all)) : disk_left;
    if (!limits->is_shared || limits->each_user || usage.own <= left)
        return true;
    return error_set(err, ERROR_MEMORY,
                     "your uploads would take %" PRIu64 " bytes and leave others %" PRIu64
                     " of %s; a user may hold as much as is left, so delete one first",
                     usage.own, left, left == disk_left ? "the disk" : "--max-data");
}

/* Each file takes an inode and a place in everybody's listing, however small it is. */
static bool check_file_count(const struct draft *draft, const struct stored_file *old,
                             struct error *err)
{
    uint64_t files = draft->stored.own_files;
    struct statvfs disk;
    if (old->etag.text[0])
        return true;
    if (files >= STORE_USER_FILE_LIMIT)
        return error_set(err, ERROR_MEMORY, "a user may store %d files; delete one first",
                         STORE_USER_FILE_LIMIT);
    if (!draft->store->limits.is_shared || fstatvfs(draft->store->fd, &disk) != 0 ||
        disk.f_files == 0 || files < disk.f_favail)
        return true;
    return error_set(err, ERROR_MEMORY,
                     "you have %" PRIu64 " uploads and the disk has room for %" PRIu64
                     " more files; a user may hold as many as are left, so delete one first",
                     files, (uint64_t)disk.f_favail);
}

static uint64_t disk_space(const struct store *store)
{
    struct statvfs disk;
    if (fstatvfs(store->fd, &disk) != 0 || disk.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)disk.f_bavail * disk.f_frsize;
}

/* Needs the store's lock. What the folder will hold once every draft is in place. */
static struct store_usage expected_usage(const struct draft *draft)
{
    struct store_usage usage = draft->stored;
    for (const struct draft *other = LIST_FIRST(&draft->store->drafts); other;
         other = LIST_NEXT(other, link)) {
        uint64_t growth = excess(other->reserved, other->replaced);
        usage.all += growth;
        usage.own += strcmp(other->name.user, draft->name.user) == 0 ? growth : 0;
    }
    return usage;
}

/* A file may always be replaced by one that is no larger. */
static bool reserve(struct draft *draft, uint64_t size, struct error *err)
{
    struct store *store = draft->store;
    uint64_t space = disk_space(store), unwritten = size - draft->size;
    if (unwritten > space)
        return error_set(err, ERROR_MEMORY, "the server's disk has no space left for it");
    pthread_mutex_lock(&store->lock);
    uint64_t before = draft->reserved;
    draft->reserved = size;
    struct store_usage usage = expected_usage(draft);
    bool fits = size <= draft->replaced || (check_limits(store, usage, err) &&
                                            check_share(store, usage, space - unwritten, err));
    if (!fits)
        draft->reserved = before;
    pthread_mutex_unlock(&store->lock);
    return fits;
}

/* A stored file makes room for only one of the drafts that are to replace it. */
static void enlist(struct draft *draft, uint64_t replaced)
{
    struct store *store = draft->store;
    pthread_mutex_lock(&store->lock);
    draft->replaced = replaced;
    for (const struct draft *other = LIST_FIRST(&store->drafts); other;
         other = LIST_NEXT(other, link))
        if (other->replaced && strcmp(other->name.user, draft->name.user) == 0 &&
            strcmp(other->name.file, draft->name.file) == 0)
            draft->replaced = 0;
    LIST_INSERT_HEAD(&store->drafts, draft, link);
    pthread_mutex_unlock(&store->lock);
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
    return (draft->fd >= 0 && flock(draft->fd, LOCK_EX) == 0) ||
           error_set_errno(err, "cannot store it");
}

bool draft_open(struct draft *draft, uint64_t expected_size, struct error *err)
{
    int lock = lock_folder(draft->store, err);
    if (lock < 0)
        return false;
    sweep(draft->store);
    struct stored_file old = find_stored(draft->store, &draft->name);
    draft->fd = -1;
    enlist(draft, old.size);
    bool ok = check_conditions(&draft->conditions, &old, err) && count_stored(draft, err) &&
              check_file_count(draft, &old, err) && reserve(draft, expected_size, err) &&
              create_file(draft, err);
    if (!ok)
        draft_close(draft);
    close(lock);
    return ok;
}

bool draft_write(struct draft *draft, const void *data, size_t size, struct error *err)
{
    if (draft->size + size > draft->reserved && !reserve(draft, draft->size + size, err))
        return false;
    draft->size += size;
    return write_all(draft->fd, data, size) || error_set_errno(err, "cannot store it");
}

static int open_user(const struct store *store, const char *user)
{
    return openat(store->fd, user, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Only a name can be renamed over another file. */
static bool give_name(struct draft *draft)
{
    return draft->temporary[0] ||
           (name_temporary(draft) &&
            linkat(AT_FDCWD, descriptor_path(draft->fd).text, draft->store->fd, draft->temporary,
                   AT_SYMLINK_FOLLOW) == 0);
}

/* A link refuses to replace, also where the lock does not reach: between the hosts of an NFS. */
static bool move_into_place(struct draft *draft, struct error *err)
{
    const char *unless = draft->conditions.if_none_match;
    bool only_new = unless && strcmp(unless, "*") == 0;
    int folder = draft->store->fd;
    const struct store_name *name = &draft->name;
    int user = mkdirat(folder, name->user, FOLDER_MODE) == 0 || errno == EEXIST
                   ? open_user(draft->store, name->user)
                   : -1;
    bool ok = user >= 0 && give_name(draft) &&
              (only_new ? linkat(folder, draft->temporary, user, name->file, 0)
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

/* Other daemons may have stored files since the room was reserved. */
static bool recheck_limits(struct draft *draft, const struct stored_file *old, struct error *err)
{
    if (draft->size <= old->size)
        return true;
    uint64_t growth = draft->size - old->size;
    return count_stored(draft, err) && check_file_count(draft, old, err) &&
           check_limits(draft->store,
                        (struct store_usage){.all = draft->stored.all + growth,
                                             .own = draft->stored.own + growth},
                        err);
}

bool draft_commit(struct draft *draft, bool *replaced, struct etag *etag, struct error *err)
{
    if (fsync(draft->fd) != 0)
        return error_set_errno(err, "cannot store it");
    struct store *store = draft->store;
    int lock = lock_folder(store, err);
    if (lock < 0)
        return false;
    struct stored_file old = find_stored(store, &draft->name);
    bool ok = check_conditions(&draft->conditions, &old, err) && recheck_limits(draft, &old, err) &&
              move_into_place(draft, err);
    *replaced = old.etag.text[0] != '\0';
    *etag = find_stored(store, &draft->name).etag;
    /* From here on it counts as stored. */
    pthread_mutex_lock(&store->lock);
    draft->reserved = 0;
    pthread_mutex_unlock(&store->lock);
    close(lock);
    return ok;
}

void draft_close(struct draft *draft)
{
    if (draft->temporary[0])
        unlinkat(draft->store->fd, draft->temporary, 0);
    if (draft->fd >= 0)
        close(draft->fd);
    pthread_mutex_lock(&draft->store->lock);
    LIST_REMOVE(draft, link);
    pthread_mutex_unlock(&draft->store->lock);
}

static bool unlink_stored(struct store *store, const struct store_name *name, struct error *err)
{
    int user = open_user(store, name->user);
    bool ok = (user >= 0 && unlinkat(user, name->file, 0) == 0 && fsync(user) == 0) ||
              error_set_errno(err, "cannot delete it");
    if (user >= 0)
        close(user);
    return ok;
}

bool store_remove(struct store *store, const struct store_name *name,
                  const struct conditions *conditions, struct error *err)
{
    int lock = lock_folder(store, err);
    if (lock < 0)
        return false;
    struct stored_file file = find_stored(store, name);
    bool ok = (!file.etag.text[0] || check_conditions(conditions, &file, err)) &&
              unlink_stored(store, name, err);
    close(lock);
    return ok;
}
