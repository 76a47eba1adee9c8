#include "server/catalog/folders.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#include "server/catalog/stamp.h"

/* Two changes this close together can leave a folder with the same date. */
enum { COARSEST_DATE_SECONDS = 2 };

void folders_init(struct folders *folders)
{
    *folders = (struct folders){.lock = PTHREAD_MUTEX_INITIALIZER, .recent = json_object()};
    writers_init(&folders->writers);
}

void folders_free(struct folders *folders)
{
    writers_free(&folders->writers);
    json_decref(folders->recent);
    json_decref(folders->older);
}

void folders_forget_unused(struct folders *folders)
{
    pthread_mutex_lock(&folders->lock);
    json_t *unused = folders->older;
    folders->older = folders->recent;
    folders->recent = json_object();
    pthread_mutex_unlock(&folders->lock);
    json_decref(unused);
}

static bool is_file_of_ours(const char *name)
{
    return scene_name_is_supported(name) || env_name_is_supported(name, false) ||
           fnmatch("*.json", name, FNM_CASEFOLD) == 0;
}

/* Data sets hold far more photographs than scenes: they are dropped before sorting. */
static int may_matter(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return (entry->d_type != DT_REG || is_file_of_ours(name)) &&
           name_is_servable(name, strlen(name));
}

/* A link that leads nowhere yet, such as `latest`, may come to lead to a folder. */
static bool may_lead_to_a_folder(int folder_fd, const char *name)
{
    struct stat status;
    return fstatat(folder_fd, name, &status, 0) == 0 ? S_ISDIR(status.st_mode) : !strchr(name, '.');
}

/* Gives 0 for an entry that is of no use. */
static int type_of(int folder_fd, const struct dirent *entry)
{
    unsigned type = entry->d_type;
    struct stat status;
    /* Some network file systems leave the type out of a listing. */
    if (type == DT_UNKNOWN && fstatat(folder_fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        type = IFTODT(status.st_mode);
    if (type == DT_DIR)
        return FOLDER_SUBFOLDER;
    bool is_ours = is_file_of_ours(entry->d_name);
    if (type == DT_LNK && (is_ours || may_lead_to_a_folder(folder_fd, entry->d_name)))
        return FOLDER_LINK;
    return type == DT_REG && is_ours ? FOLDER_FILE : 0;
}

/* Each entry is a string: its type's letter, and then its name. */
static json_t *read_entries(int fd, struct error *err)
{
    struct dirent **found = NULL;
    int count = scandirat(fd, ".", &found, may_matter, versionsort);
    if (count < 0) {
        error_set_errno(err, "its folder cannot be listed");
        return NULL;
    }
    json_t *entries = json_array();
    bool ok = entries != NULL;
    for (int i = 0; i < count; i++) {
        int type = type_of(fd, found[i]);
        if (type && json_array_append_new(entries, json_sprintf("%c%s", type, found[i]->d_name)))
            ok = false;
        free(found[i]);
    }
    free(found);
    if (ok)
        return entries;
    json_decref(entries);
    error_out_of_memory(err);
    return NULL;
}

/* Object stores that are mounted through FUSE never change a folder's date. */
static bool will_show_a_change(int fd, const struct stat *status)
{
    struct statfs system;
    return fabs(difftime(time(NULL), status->st_ctime)) > COARSEST_DATE_SECONDS &&
           fstatfs(fd, &system) == 0 && system.f_type != FUSE_SUPER_MAGIC;
}

static json_t *recall(struct folders *folders, const char *key, json_int_t stamp)
{
    json_t *entries = NULL;
    pthread_mutex_lock(&folders->lock);
    json_t *known = json_object_get(folders->recent, key);
    if (!known && (known = json_object_get(folders->older, key)))
        json_object_set(folders->recent, key, known);
    if (known && json_integer_value(json_array_get(known, 0)) == stamp)
        entries = json_incref(json_array_get(known, 1));
    pthread_mutex_unlock(&folders->lock);
    return entries;
}

json_t *folder_entries_at(const struct path *folder, int fd, struct error *err)
{
    struct folders *folders = folder->roots->folders;
    struct stat status;
    if (fstat(fd, &status) != 0) {
        error_set_errno(err, "its folder cannot be examined");
        return NULL;
    }
    char key[40];
    snprintf(key, sizeof key, "%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    json_int_t stamp = (json_int_t)stamp_add(0, &status);
    json_t *entries = recall(folders, key, stamp);
    if (entries)
        return entries;

    writers_watch(&folders->writers, fd);
    bool may_keep = will_show_a_change(fd, &status);
    entries = read_entries(fd, err);
    if (entries && may_keep) {
        pthread_mutex_lock(&folders->lock);
        json_object_set_new(folders->recent, key, json_pack("[I,O]", stamp, entries));
        pthread_mutex_unlock(&folders->lock);
    }
    return entries;
}

json_t *folder_entries(const struct path *folder, struct error *err)
{
    struct stat status;
    int fd = path_open(folder, &status, err);
    if (fd < 0)
        return NULL;
    json_t *entries = folder_entries_at(folder, fd, err);
    close(fd);
    return entries;
}

struct folder_entry folder_entry(const json_t *entries, size_t index)
{
    const char *text = json_string_value(json_array_get(entries, index));
    return (struct folder_entry){text[0], text + 1};
}

bool folder_holds(const json_t *entries, const char *name)
{
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (strcmp(folder_entry(entries, i).name, name) == 0)
            return true;
    return false;
}
