/* A scene or a map in host memory, between its files and the GPU. */
#pragma once

#include "server/catalog/roots.h"

struct content {
    struct scene *scene;
    struct env_map *map;
    uint64_t digest;
};

/* The file that a load starts from. */
struct main_file {
    struct path path;
    int fd;
    struct stat status; /* when it was opened */
};

/* The files that a load read, as they were then. All zeros matches none. */
struct sources {
    uint64_t stamp;
    struct stat status;    /* of the main file */
    struct bytes siblings; /* the names that the main file gave, each ending in a zero byte */
    bool awaits_writer;    /* closing a file changes no date, but may be what makes it whole */
    bool awaits_part;      /* likewise for a sibling; then they match none */
};

bool sources_are_unchanged(const struct sources *sources, const struct main_file *file);

/* Where files cannot show that they are whole, waits a moment for them to be left alone, and
 * calls them incomplete if they are not. `replaced` are those of the version on show, or NULL. */
bool content_await_quiet(const struct main_file *file, const struct sources *replaced,
                         struct error *err);

/* Whether a file that looks whole may only have a writer who pauses. */
bool content_may_grow(const struct main_file *file);

/* Asked before much memory is taken, as in struct scene_file. It may wait, or refuse the load. */
struct admission {
    bool (*admit)(void *context, const struct scene_cost *cost, struct error *err);
    void *context;
    uint64_t host_limit;       /* the most that it would grant */
    struct progress *progress; /* or NULL */
};

/* `sources` is set even on failure. A file that changes meanwhile is called incomplete. */
bool content_read(enum catalog_kind kind, const struct main_file *file,
                  const struct admission *admission, struct content *content,
                  struct sources *sources, struct error *err);
bool content_builtin(enum catalog_kind kind, const char *id, struct content *content,
                     struct error *err);
/* Reads an upload, which may name no other file, only to see that it can be read. */
bool content_check_upload(enum catalog_kind kind, int fd, const char *name,
                          const struct admission *admission, struct error *err);
void content_free(struct content *content);
