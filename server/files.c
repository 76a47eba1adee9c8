#include "server/files.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Some network file systems refuse for want of permission before they see that it exists. */
static bool make_one(const char *folder, mode_t mode)
{
    return access(folder, F_OK) == 0 || mkdir(folder, mode) == 0 || errno == EEXIST;
}

bool folders_make(const char *folder, mode_t mode)
{
    char above[PATH_MAX];
    for (int i = 0; folder[i]; i++) {
        if (folder[i] == '/' && i > 0) {
            snprintf(above, sizeof above, "%.*s", i, folder);
            if (!make_one(above, mode))
                return false;
        }
    }
    return make_one(folder, mode);
}

struct descriptor_path descriptor_path(int fd)
{
    struct descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

bool write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}
