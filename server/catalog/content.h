/* A scene or a map in host memory, between its files and the GPU. */
#pragma once

#include "server/catalog/locate.h"

struct content {
    struct scene *scene;
    struct env_map *map;
    uint64_t digest;
};

/* The files that a load read, as they were then. All zeros matches none. */
struct sources {
    uint64_t stamp;
    struct bytes siblings; /* the names that the main file gave, each ending in a zero byte */
};

enum freshness { SOURCES_SAME, SOURCES_CHANGING, SOURCES_CHANGED };

/* SOURCES_CHANGING means that one of them was written a moment ago, and may not be whole. */
enum freshness sources_compare(const struct sources *sources, const struct location *location);

/* `sources` is set even on failure. A file that changes meanwhile is called incomplete. */
bool content_read(enum catalog_kind kind, const struct location *location,
                  struct progress *progress, struct content *content, struct sources *sources,
                  struct error *err);
bool content_builtin(enum catalog_kind kind, const char *id, struct content *content,
                     struct error *err);
/* Reads an upload, which may name no other file, only to see that it can be read. */
bool content_check_upload(enum catalog_kind kind, int fd, const char *name, struct error *err);
void content_free(struct content *content);
