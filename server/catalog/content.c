#include "server/catalog/content.h"

#include <fnmatch.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "renderer/base/clock.h"
#include "renderer/base/numbers.h"
#include "server/catalog/builtins.h"
#include "server/catalog/folders.h"
#include "server/catalog/stamp.h"

enum {
    /* How long files must be left alone, where nothing else shows that they are whole. */
    QUIET_MS = 750,
    /* A file that is rewritten without end is taken in a gap of this length. */
    GAP_MS = 250,
    POLL_MS = 50,
    /* Writers fill whole blocks, so one that has stalled leaves a multiple of this size. */
    WRITE_BLOCK = 4096,
    STALL_SECONDS = 30,
    DOUBT_SECONDS = 60,
    SPLAT_ROW_SIZE = 32,
    TAIL_SIZE = 64,
};

static const char *name_of(const struct main_file *file)
{
    return path_name(&file->path);
}

/* A .splat has no count, so any number of its rows looks whole. */
static bool has_no_count(const struct main_file *file)
{
    return fnmatch("*.splat", name_of(file), FNM_CASEFOLD) == 0;
}

/* A file that is given its length first, and filled later, may parse at any moment. */
static bool looks_unfilled(int fd, off_t size)
{
    static const uint8_t zeros[TAIL_SIZE];
    uint8_t tail[TAIL_SIZE];
    off_t hole = lseek(fd, 0, SEEK_HOLE);
    lseek(fd, 0, SEEK_SET);
    return (hole >= 0 && hole < size) ||
           (pread(fd, tail, TAIL_SIZE, size - TAIL_SIZE) == TAIL_SIZE &&
            memcmp(tail, zeros, TAIL_SIZE) == 0);
}

/* An upload appears whole. */
static enum writer writer_of(const struct main_file *file)
{
    return file->path.root->uploads ? WRITER_NONE
                                    : writers_find(&file->path.roots->folders->writers, file->fd);
}

static bool is_being_written(const struct main_file *file)
{
    enum writer writer = writer_of(file);
    if (writer != WRITER_UNKNOWN)
        return writer == WRITER_AT_WORK;
    return has_no_count(file) && file->status.st_size % WRITE_BLOCK == 0 &&
           seconds_quiet(file->fd) < STALL_SECONDS;
}

bool content_may_grow(const struct main_file *file)
{
    return has_no_count(file) && seconds_quiet(file->fd) < DOUBT_SECONDS &&
           writer_of(file) == WRITER_UNKNOWN;
}

static bool still_being_written(struct error *err)
{
    return error_set(err, ERROR_UNREADABLE,
                     "the file is incomplete: it is still being written; try again shortly");
}

/* Keeps a downloaded scene from showing its neighbours' bytes as splats. */
static bool may_be_a_part(const struct root *root, const char *name)
{
    if (!root->file)
        return true;
    char whole[PATH_MAX + ID_SIZE], real[PATH_MAX];
    snprintf(whole, sizeof whole, "%s/%s", root->folder, name);
    return fnmatch("*@(" SCENE_PART_EXTENSIONS "|/meta.json)", realpath(whole, real) ? real : name,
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
static int open_beside(const struct main_file *file, const char *name, struct stat *status,
                       struct error *err)
{
    struct path folder = path_parent(&file->path), path;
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

static bool part_is_being_filled(const struct main_file *file, int fd, off_t size)
{
    return looks_unfilled(fd, size) &&
           writers_find(&file->path.roots->folders->writers, fd) == WRITER_AT_WORK;
}

/* The files of a load, as they are now. */
struct look {
    uint64_t stamp; /* a sum, since a reader may open its files in any order */
    double quiet_ms;
};

static struct look look_at(const struct main_file *file, const struct bytes *siblings)
{
    struct stat status;
    bool present = fstat(file->fd, &status) == 0;
    struct look look = {stamp_add(0, present ? &status : NULL), 1e3 * seconds_quiet(file->fd)};
    for (size_t at = 0; at < siblings->size;) {
        const char *name = (const char *)siblings->data + at;
        struct error ignored;
        int fd = open_beside(file, name, &status, &ignored);
        look.stamp += stamp_add(0, fd >= 0 ? &status : NULL);
        if (fd >= 0) {
            look.quiet_ms = fmin(look.quiet_ms, 1e3 * seconds_quiet(fd));
            close(fd);
        }
        at += strlen(name) + 1;
    }
    return look;
}

bool sources_are_unchanged(const struct sources *sources, const struct main_file *file)
{
    return !sources->awaits_part && look_at(file, &sources->siblings).stamp == sources->stamp &&
           (!sources->awaits_writer || is_being_written(file));
}

/* Other files show by their length whether they are whole. */
static bool needs_quiet(const struct main_file *file, const struct sources *replaced)
{
    if (file->path.root->uploads)
        return false;
    enum writer writer = writer_of(file);
    if (has_no_count(file))
        return writer == WRITER_UNKNOWN || (writer == WRITER_NONE && replaced);
    if (!replaced)
        return false;
    bool may_be_half_overwritten = writer != WRITER_NONE &&
                                   replaced->status.st_ino == file->status.st_ino &&
                                   replaced->status.st_size == file->status.st_size;
    return may_be_half_overwritten || replaced->siblings.size > 0;
}

/* Tells rows that are being appended from a file that was written anew. */
struct outline {
    off_t size;
    uint8_t first_row[SPLAT_ROW_SIZE];
};

static struct outline outline_of(const struct main_file *file)
{
    struct outline outline = {0};
    struct stat status;
    if (pread(file->fd, outline.first_row, SPLAT_ROW_SIZE, 0) >= 0 && fstat(file->fd, &status) == 0)
        outline.size = status.st_size;
    return outline;
}

static bool has_grown(const struct main_file *file, const struct outline *before)
{
    struct outline now = outline_of(file);
    return now.size > before->size &&
           (before->size == 0 || memcmp(now.first_row, before->first_row, SPLAT_ROW_SIZE) == 0);
}

bool content_await_quiet(const struct main_file *file, const struct sources *replaced,
                         struct error *err)
{
    if (!needs_quiet(file, replaced))
        return true;
    const struct bytes siblings = replaced ? replaced->siblings : (struct bytes){0};
    struct outline before = outline_of(file);
    for (double deadline = clock_ms() + QUIET_MS;; usleep(POLL_MS * 1000)) {
        bool is_late = clock_ms() > deadline;
        double quiet_ms = look_at(file, &siblings).quiet_ms;
        if (quiet_ms >= QUIET_MS)
            return true;
        if (has_grown(file, &before))
            break;
        if (is_late && siblings.size == 0 && (quiet_ms >= GAP_MS || writer_of(file) == WRITER_NONE))
            return true;
        if (is_late)
            break;
    }
    return still_being_written(err);
}

struct reading {
    const struct admission *admission;
    const struct main_file *file; /* this and the rest are unused for an upload's check */
    pthread_mutex_t lock;
    struct sources *sources;
};

static int open_sibling(void *context, const char *name, struct error *err)
{
    struct reading *reading = context;
    struct stat status;
    int fd = open_beside(reading->file, name, &status, err);
    bool is_unfilled = fd >= 0 && part_is_being_filled(reading->file, fd, status.st_size);
    pthread_mutex_lock(&reading->lock);
    reading->sources->awaits_part |= is_unfilled;
    reading->sources->stamp += stamp_add(0, fd >= 0 ? &status : NULL);
    bool noted = bytes_append(&reading->sources->siblings, name, strlen(name) + 1, err);
    pthread_mutex_unlock(&reading->lock);
    if (fd < 0 || (noted && !is_unfilled))
        return fd;
    if (is_unfilled)
        still_being_written(err);
    close(fd);
    return -1;
}

static bool admit(void *context, const struct scene_cost *cost, struct error *err)
{
    const struct admission *admission = ((struct reading *)context)->admission;
    return admission->admit(admission->context, cost, err);
}

/* A few bytes can hold the largest map, so each counts as that. */
static bool read_map(struct reading *reading, int fd, bool uploaded, struct content *content,
                     struct error *err)
{
    uint64_t largest = (uint64_t)ENV_WIDTH_LIMIT * ENV_HEIGHT_LIMIT * sizeof(uint32_t);
    struct scene_cost cost = {.host_bytes = min_u64(largest, reading->admission->host_limit)};
    content->map = admit(reading, &cost, err) ? env_map_read(fd, uploaded, err) : NULL;
    return content->map && digest_add_file(&content->digest, fd, err);
}

static bool read_file(enum catalog_kind kind, struct reading *reading, int fd, const char *name,
                      struct content *content, struct error *err)
{
    bool uploaded = !reading->file || reading->file->path.root->uploads;
    if (kind == CATALOG_ENV)
        return read_map(reading, fd, uploaded, content, err);
    struct scene_file file = {.fd = fd,
                              .name = name,
                              .is_whole = uploaded && reading->file,
                              .open_sibling = uploaded ? NULL : open_sibling,
                              .context = reading,
                              .admit = admit};
    content->scene = scene_load(&file, reading->admission->progress, err);
    if (content->scene)
        content->digest = scene_info(content->scene)->digest;
    return content->scene != NULL;
}

bool content_read(enum catalog_kind kind, const struct main_file *file,
                  const struct admission *admission, struct content *content,
                  struct sources *sources, struct error *err)
{
    *sources = (struct sources){0};
    if (fstat(file->fd, &sources->status) != 0)
        return error_set_errno(err, "cannot read the file");
    sources->stamp = stamp_add(0, &sources->status);
    bool has_writer = is_being_written(file);
    struct reading reading = {admission, file, PTHREAD_MUTEX_INITIALIZER, sources};
    bool ok =
        has_writer && (has_no_count(file) || looks_unfilled(file->fd, sources->status.st_size))
            ? still_being_written(err)
            : read_file(kind, &reading, file->fd, name_of(file), content, err);
    /* A file that was renamed over or deleted meanwhile is still whole under its descriptor. */
    struct stat after;
    if (fstat(file->fd, &after) == 0 && after.st_nlink > 0 && !sources->awaits_part &&
        !sources_are_unchanged(sources, file))
        ok = still_being_written(err);
    sources->awaits_writer = !ok && has_writer;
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

bool content_check_upload(enum catalog_kind kind, int fd, const char *name,
                          const struct admission *admission, struct error *err)
{
    struct content content = {0};
    bool ok = read_file(kind, &(struct reading){.admission = admission}, fd, name, &content, err);
    content_free(&content);
    return ok;
}

void content_free(struct content *content)
{
    scene_destroy(content->scene);
    env_map_destroy(content->map);
    *content = (struct content){0};
}
