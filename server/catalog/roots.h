/* The served PATHs, and the only way to open a file under one. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "server/catalog/catalog.h"

#define UPLOADS_NAME "uploads"

struct root {
    char *name;   /* the first part of its ids */
    char *folder; /* the PATH, or for a single file the folder that it is in */
    char *file;   /* that file's name; NULL if the PATH is a folder */
    bool uploads;
    bool is_object; /* its name is its whole path, and its only id; it is not listed */
};

struct roots {
    size_t count;
    struct root *items;
    struct folders *folders; /* what is remembered of the folders under them */
};

/* Takes PATH or NAME:PATH. On failure the roots must still be freed. */
bool roots_add(struct roots *roots, const char *argument, struct error *err);
bool roots_add_object(struct roots *roots, const char *path, struct error *err);
bool roots_add_uploads(struct roots *roots, const char *folder, struct error *err);
void roots_free(struct roots *roots);

/* The root that an id starts with, or NULL. `rest` is what follows its name and the slash. */
const struct root *roots_find(const struct roots *roots, const char *id, const char **rest);

/* A name under a root; "" is the root's folder. It may be a link, or hold "..". */
struct path {
    const struct roots *roots;
    const struct root *root;
    char relative[ID_SIZE];
};

/* Fails if the result is too long. */
bool path_join(const struct path *folder, const char *name, struct path *joined);
struct path path_parent(const struct path *path);
const char *path_name(const struct path *path);

/* Opens a regular file or a folder for reading, or returns -1. What is missing, of another type or
 * outside the served folders is ERROR_NOT_FOUND; what may not be read is ERROR_UNREADABLE. */
int path_open(const struct path *path, struct stat *status, struct error *err);
/* The same, for a regular file alone. */
int path_open_file(const struct path *path, struct stat *status, struct error *err);

/* The same, for a name in a folder. */
int path_open_in(const struct path *folder, const char *name, struct stat *status,
                 struct error *err);
/* Gives the error that those would for errno. */
void path_explain_errno(struct error *err);

/* Also true of a file or folder that may not be read. */
bool path_exists(const struct path *folder, const char *name);
/* Whether a file has this text in its first 64 KiB. */
bool path_head_holds(const struct path *path, const char *text);
/* Fails if it is too long to be an id. */
bool path_id(const struct path *path, char id[ID_SIZE]);

/* Whether one part of an id can be served: UTF-8, without control characters, and not hidden. */
bool name_is_servable(const char *name, size_t size);
