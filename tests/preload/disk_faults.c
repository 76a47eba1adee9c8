/* Makes the folder of uploads behave like a full disk, or like NFS.
 *   DISK_FAULT_FLAGS  a folder: writes fail while it holds "write", and syncs while it holds "sync"
 *   DISK_LIKE_NFS     if set, there are no files without a name */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool is_full(int fd, const char *flag)
{
    const char *flags = getenv("DISK_FAULT_FLAGS");
    char path[PATH_MAX], target[PATH_MAX] = "";
    snprintf(path, sizeof path, "%s/%s", flags ? flags : "", flag);
    if (!flags || access(path, F_OK) != 0)
        return false;
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    bool is_upload = readlink(path, target, sizeof target - 1) > 0 && strstr(target, "/uploads/");
    errno = ENOSPC;
    return is_upload;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
ssize_t write(int fd, const void *data, size_t size)
{
    return is_full(fd, "write") ? -1 : syscall(SYS_write, fd, data, size);
}

int fsync(int fd)
{
    return is_full(fd, "sync") ? -1 : (int)syscall(SYS_fsync, fd);
}

int openat(int folder, const char *path, int flags, ...)
{
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    if (!is_nameless || !getenv("DISK_LIKE_NFS"))
        return (int)syscall(SYS_openat, folder, path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
