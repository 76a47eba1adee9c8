#include "server/cli/photos.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "renderer/base/numbers.h"

static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".PNG", ".JPG", ".JPEG"};

/* Some trainers have already dropped the extension, and what follows a dot is then of the name. */
static int stem_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0)
            return (int)(dot - name);
    return (int)strlen(name);
}

static bool is_file(const char *folder, const char *name, int length, const char *extension,
                    char path[PATH_MAX])
{
    if (snprintf(path, PATH_MAX, "%s/%.*s%s", folder, length, name, extension) >= PATH_MAX)
        return false;
    for (char *c = path + strlen(folder); (c = strchr(c, '\\'));)
        *c = '/';
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool photo_find(const char *folder, const char *name, char path[PATH_MAX])
{
    for (const char *tail = name; tail; tail = strpbrk(tail, "/\\")) {
        tail += strspn(tail, "/\\");
        if (is_file(folder, tail, (int)strlen(tail), "", path))
            return true;
        for (size_t i = 0; i < COUNT_OF(extensions); i++)
            if (is_file(folder, tail, stem_length(tail), extensions[i], path))
                return true;
    }
    return false;
}

enum naming { BY_STEM, WITH_FOLDERS, WITH_INDEX };

static char *make_name(const char *name, size_t index, enum naming naming)
{
    for (const char *slash; naming != WITH_FOLDERS && (slash = strpbrk(name, "/\\"));)
        name = slash + 1;
    name += strspn(name, "./\\");
    char *made = NULL;
    int length = stem_length(name);
    if (naming != WITH_INDEX && length > 0)
        made = strndup(name, (size_t)length);
    else if (asprintf(&made, "%04zu%s%.*s", index, length ? "_" : "", length, name) < 0)
        return NULL;
    for (char *c = made; c && (c = strpbrk(c, "/\\"));)
        *c = '_';
    return made;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool all_differ(char *const *names, char **sorted, size_t count)
{
    memcpy(sorted, names, count * sizeof *names);
    qsort(sorted, count, sizeof *sorted, compare_names);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            return false;
    return true;
}

static bool name_all(const struct camera_set *cameras, enum naming naming, char **names)
{
    for (size_t i = 0; i < cameras->count; i++) {
        char *name = make_name(cameras->cameras[i].name, i, naming);
        if (!name)
            return false;
        free(names[i]);
        names[i] = name;
    }
    return true;
}

char **photo_names_make(const struct camera_set *cameras, struct error *err)
{
    char **names = calloc(cameras->count + 1, sizeof *names);
    char **sorted = calloc(cameras->count, sizeof *sorted);
    bool made = names && sorted;
    for (enum naming naming = BY_STEM; made && naming <= WITH_INDEX; naming++) {
        made = name_all(cameras, naming, names);
        if (made && all_differ(names, sorted, cameras->count))
            break;
    }
    free(sorted);
    if (made)
        return names;
    photo_names_free(names);
    error_out_of_memory(err);
    return NULL;
}

void photo_names_free(char **names)
{
    for (char **name = names; name && *name; name++)
        free(*name);
    free(names);
}
