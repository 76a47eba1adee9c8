#include "server/folders.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

bool folders_make(const char *folder, mode_t mode)
{
    char above[PATH_MAX];
    for (int i = 0; folder[i]; i++) {
        if (folder[i] == '/' && i > 0) {
            snprintf(above, sizeof above, "%.*s", i, folder);
            mkdir(above, mode); /* a failure here shows in the last one */
        }
    }
    return mkdir(folder, mode) == 0 || errno == EEXIST;
}
