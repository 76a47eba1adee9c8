#include "server/cli/output.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "renderer/base/numbers.h"
#include "server/files.h"

#define NAME_MARK "{name}"

/* A fatal signal removes the draft. One that comes while that is being made waits until it is. */
static char draft[PATH_MAX];
static atomic_bool is_making_draft;
static atomic_int fatal_signal;

static bool is_stdout(const char *path)
{
    return strcmp(path, OUTPUT_STDOUT) == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool output_is_stream(const char *path)
{
    struct stat status;
    return is_stdout(path) ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool output_check(const char *path, char *const *inputs, size_t input_count, struct error *err)
{
    if (is_stdout(path))
        return !isatty(STDOUT_FILENO) ||
               error_set(err, ERROR_INVALID, "standard output is a terminal: pipe or redirect it");
    struct stat output;
    if (stat(path, &output) != 0)
        return true;
    if (S_ISDIR(output.st_mode))
        return error_set(err, ERROR_INVALID, "%s is a folder: name a file in it", path);
    for (size_t i = 0; i < input_count; i++)
        if (is_same_file(path, inputs[i]))
            return error_set(err, ERROR_INVALID, "%s is an input, and would be overwritten", path);
    return true;
}

static void folder_of(const char *path, char folder[PATH_MAX])
{
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", path);
    snprintf(folder, PATH_MAX, "%s", dirname(copy));
}

bool output_is_beside(const char *path, const char *other)
{
    char folder[PATH_MAX], other_folder[PATH_MAX];
    folder_of(path, folder);
    folder_of(other, other_folder);
    return is_same_file(folder, other_folder);
}

bool output_prepare(const char *path, struct error *err)
{
    if (output_is_stream(path))
        return true;
    char folder[PATH_MAX];
    folder_of(path, folder);
    /* Renaming would replace a write-protected file without a word. This comes first because it
     * also tells a file that stands in the folder's place from a lack of permission. */
    bool is_ready = (access(path, W_OK) == 0 || errno == ENOENT) &&
                    (access(folder, F_OK) == 0 || folders_make(folder, 0777)) &&
                    access(folder, W_OK | X_OK) == 0;
    return is_ready || error_set_errno(err, "cannot write %s", path);
}

/* On a failure `err` has no kind unless the source has set one, and errno has the cause. */
static bool write_pieces(int fd, const struct output_source *source, struct error *err)
{
    for (struct image_file piece; source->next(source->context, &piece, err);) {
        if (piece.size == 0)
            return true;
        if (!write_all(fd, piece.data, piece.size))
            break;
    }
    return false;
}

/* NFS may report a full disk only on closing. */
static bool write_and_close(int fd, const struct output_source *source, struct error *err)
{
    bool written = write_pieces(fd, source, err);
    return close(fd) == 0 && written;
}

static void die_if_signalled(void)
{
    if (fatal_signal) {
        unlink(draft);
        signal(fatal_signal, SIG_DFL);
        raise(fatal_signal);
    }
}

static void take_signal(int number)
{
    fatal_signal = number;
    if (!is_making_draft)
        die_if_signalled();
}

static void catch_signals(void)
{
    static const int fatal[] = {SIGHUP, SIGINT, SIGTERM};
    struct sigaction take = {.sa_handler = take_signal, .sa_flags = SA_RESTART}, old;
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL) /* not nohup's */
            sigaction(fatal[i], &take, NULL);
    signal(SIGXFSZ, SIG_IGN);
}

/* Makes a hidden file beside `path`, or returns -1. */
static int open_draft(const char *path, mode_t mode)
{
    unsigned long salt;
    if (getrandom(&salt, sizeof salt, 0) < 0)
        return -1;
    char folder[PATH_MAX];
    folder_of(path, folder);
    catch_signals();
    is_making_draft = true;
    die_if_signalled();
    snprintf(draft, sizeof draft, "%.*s/.relightd-%016lx", PATH_MAX - 32, folder, salt);
    int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    is_making_draft = false;
    die_if_signalled();
    return fd;
}

/* An existing file keeps its mode, and a symbolic link to one stays a link. */
static bool replace_file(const char *path, const struct output_source *source, struct error *err)
{
    char target[PATH_MAX];
    struct stat old;
    bool exists = realpath(path, target) && stat(target, &old) == 0;
    if (exists)
        path = target;
    int fd = open_draft(path, exists ? 0600 : 0666);
    if (fd < 0)
        return false;
    if (exists)
        fchmod(fd, old.st_mode & 0777); /* some file systems have no modes */
    bool ok = write_and_close(fd, source, err) && rename(draft, path) == 0;
    if (!ok)
        unlink(draft);
    die_if_signalled();
    return ok;
}

static bool write_stream(const char *path, const struct output_source *source, struct error *err)
{
    /* It stays open until the process ends, since a pipe's reader stops at the first close. */
    static int fd = -1;
    if (fd < 0)
        fd = is_stdout(path) ? STDOUT_FILENO : open(path, O_WRONLY | O_CLOEXEC);
    return fd >= 0 && write_pieces(fd, source, err);
}

bool output_write_pieces(const char *path, struct output_source source, struct error *err)
{
    if (!output_prepare(path, err))
        return false;
    err->kind = ERROR_NONE;
    if ((output_is_stream(path) ? write_stream : replace_file)(path, &source, err))
        return true;
    return err->kind == ERROR_NONE &&
           error_set_errno(err, "cannot write %s", is_stdout(path) ? "the output" : path);
}

static bool give_once(void *context, struct image_file *piece, struct error *err)
{
    (void)err;
    struct image_file *rest = context;
    *piece = *rest;
    rest->size = 0;
    return true;
}

bool output_write(const char *path, const struct image_file *file, struct error *err)
{
    struct image_file rest = *file;
    return output_write_pieces(path, (struct output_source){give_once, &rest}, err);
}

struct number_mark {
    const char *start, *end; /* NULL if there is none */
    int digits;
};

/* As in ffmpeg, %4d pads with zeros like %04d. */
static struct number_mark find_number(const char *pattern)
{
    for (const char *at = strchr(pattern, '%'); at; at = strchr(at + 1, '%')) {
        const char *width = at + 1 + (at[1] == '0');
        bool is_padded = isdigit((unsigned char)*width);
        if (width[is_padded] == 'd')
            return (struct number_mark){at, width + is_padded + 1, is_padded ? *width - '0' : 1};
    }
    return (struct number_mark){0};
}

bool output_is_numbered(const char *pattern)
{
    return find_number(pattern).start != NULL;
}

bool output_number(const char *pattern, int number, char *path, struct error *err)
{
    struct number_mark mark = find_number(pattern);
    int length = snprintf(path, PATH_MAX, "%.*s%0*d%s", (int)(mark.start - pattern), pattern,
                          mark.digits, number, mark.end);
    return length < PATH_MAX || error_set(err, ERROR_INVALID, "the output's name is too long");
}

bool output_is_named(const char *pattern)
{
    return strstr(pattern, NAME_MARK) != NULL;
}

bool output_name(const char *pattern, const char *name, char *path, struct error *err)
{
    size_t used = 0;
    for (const char *at; used < PATH_MAX && (at = strstr(pattern, NAME_MARK));) {
        used +=
            snprintf(path + used, PATH_MAX - used, "%.*s%s", (int)(at - pattern), pattern, name);
        pattern = at + strlen(NAME_MARK);
    }
    if (used < PATH_MAX)
        used += snprintf(path + used, PATH_MAX - used, "%s", pattern);
    return used < PATH_MAX || error_set(err, ERROR_INVALID, "the output's name is too long");
}
