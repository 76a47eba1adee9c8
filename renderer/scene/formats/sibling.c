#include "renderer/scene/formats/sibling.h"

#include <unistd.h>

bool sibling_open(const struct scene_file *file, const char *name, struct source *source,
                  struct error *err)
{
    if (!file->open_sibling)
        return unreadable(err,
                          "it needs the separate file \"%.200s\"; use a self-contained format, "
                          "such as .glb or .sog",
                          name);
    int fd = file->open_sibling(file->context, name, err);
    if (fd >= 0 && source_of_file(fd, source, err))
        return true;
    if (fd >= 0)
        close(fd);
    /* The scene is there, whatever became of its part. */
    if (err->kind == ERROR_NOT_FOUND)
        return unreadable(err, "the scene is incomplete: its file \"%.200s\" is missing", name);
    if (err->kind != ERROR_MEMORY && err->kind != ERROR_SYSTEM)
        err->kind = ERROR_UNREADABLE;
    return error_prefix(err, "its file \"%.200s\"", name);
}
